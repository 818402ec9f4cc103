//! What a field's name suggests.

mod locale;

use std::collections::HashMap;

use heck::ToSnakeCase;
pub use locale::{LOCALES, ListId, Locale, Voice};

use crate::format::TextFormat;
use crate::value::{Kinds, Value, kind};

/// The values that the team's tests use, by their names in `snake_case`.
pub type Pools = HashMap<String, Vec<serde_json::Value>>;

/// The words that end a name, and the list of templates that they suggest.
const TEXTS: &[(&str, &str)] = &[
    ("first_name firstname given_name forename", "first"),
    ("last_name lastname family_name surname", "last"),
    ("user_name username login handle nickname", "username"),
    ("name author owner customer contact recipient assignee", "person"),
    (
        "company_name organization_name supplier_name vendor_name team_name company organization employer brand",
        "company",
    ),
    ("product_name item_name items_name product item", "product"),
    ("category_name tag_name tags_name category categories tag label keyword", "word"),
    ("email email_address mail", "email"),
    ("phone phone_number telephone mobile tel fax", "phone"),
    ("street address line1 line_1", "street"),
    ("city city_name town", "city"),
    ("zip zip_code zipcode postal_code postcode", "postcode"),
    ("region province", "region"),
    ("country country_name", "country"),
    ("country_code", "country_code"),
    ("currency currency_code", "currency"),
    ("locale language lang", "language"),
    ("timezone time_zone", "zone"),
    ("url uri website homepage link href avatar image", "url"),
    ("host host_name hostname domain", "host"),
    ("ip ip_address", "ipv4"),
    ("id uuid guid", "uuid"),
    ("sku code reference number", "code"),
    ("slug key", "slug"),
    ("title subject headline", "title"),
    ("description summary comment note message body text content bio", "sentence"),
    ("password secret token hash", "token"),
    ("file file_name filename path", "file"),
    ("color colour", "color"),
    ("status state", "status"),
    ("role", "role"),
    ("version", "version"),
    ("price amount total cost balance", "decimal"),
    ("date day on birthday dob birth", "date"),
    ("at time timestamp created updated", "moment"),
];

/// The words, and the range that they suggest.
const NUMBERS: &[(&str, f64, f64)] = &[
    ("age", 18.0, 80.0),
    ("year", 1990.0, 2025.0),
    ("month", 1.0, 12.0),
    ("day", 1.0, 28.0),
    ("hour", 0.0, 23.0),
    ("quantity qty count page level version", 1.0, 10.0),
    ("price amount total cost fee balance", 1.0, 500.0),
    ("cents", 100.0, 50_000.0),
    ("salary", 30_000.0, 150_000.0),
    ("rating stars priority", 1.0, 5.0),
    ("percent percentage score discount progress", 0.0, 100.0),
    ("rate ratio probability", 0.0, 1.0),
    ("latitude lat", -90.0, 90.0),
    ("longitude lng lon", -180.0, 180.0),
    ("port", 1024.0, 65_535.0),
    ("at time timestamp", 1_600_000_000.0, 1_750_000_000.0),
];

const COUNTS: &str = "id age year month day hour quantity qty count page level version cents stars priority port at \
    time timestamp index size stock number";

/// So that a record begins before it ends.
const YEARS: &[(&str, u32, u32)] = &[
    ("birth birthday birthdate dob born", 1950, 2005),
    ("created start started starts from opened issued", 2020, 2022),
    ("updated modified end ended ends to closed deleted expires due shipped", 2023, 2025),
];

/// What is known of a value from the field that holds it.
pub struct Meaning {
    /// In `snake_case`.
    pub name: String,
    pub list: Option<ListId>,
    pub range: Option<(f64, f64)>,
    /// It is a count, even where its type allows fractions.
    pub is_whole: bool,
    pub years: (u32, u32),
    /// For a schema that names no type.
    pub kinds: Kinds,
    pub pool: Vec<Value>,
}

fn has(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word || word.strip_suffix('s') == Some(known))
}

impl Meaning {
    /// `owner` names the object that has the field: a product's `name` is not a person's.
    pub fn of(owner: &str, name: &str, locale: &Locale, pools: &Pools) -> Self {
        let name = name.to_snake_case();
        let words: Vec<&str> = owner.rsplit('_').take(1).chain(name.split('_')).collect();
        let (last, pair) = (words[words.len() - 1], words[words.len() - 2..].join("_"));
        let listed = |ending: &str| TEXTS.iter().find(|(endings, _)| has(endings, ending)).map(|&(_, list)| list);
        let list = listed(&pair).filter(|_| pair != "user_name" || name != "name").or_else(|| listed(last));
        let range = NUMBERS.iter().find(|(endings, ..)| has(endings, last)).map(|&(_, low, high)| (low, high));
        let years = YEARS.iter().find(|(known, ..)| words[1..].iter().any(|word| has(known, word)));
        let kinds = match () {
            () if has("is has can", words[1]) => kind::BOOL,
            () if range.is_some() => kind::INTEGER,
            () if list.is_some() => kind::TEXT,
            () => kind::TEXT | kind::INTEGER | kind::BOOL,
        };
        // Tests also hold values that are wrong on purpose, and secrets.
        let format = list.filter(|list| ["email", "url"].contains(list)).and_then(TextFormat::named);
        let is_sound = |value: &Value| match value {
            Value::Text(text) => !text.trim().is_empty() && format.is_none_or(|format| format.accepts(text)),
            Value::Number(number) => range.is_none_or(|(low, _)| low < 0.0 || number.as_f64() >= 0.0),
            _ => false,
        };
        let pool = pools.get(&name).filter(|_| list != Some("token") && last != "key").into_iter().flatten();
        Self {
            list: list.map(|list| locale.list(list)),
            range,
            is_whole: has(COUNTS, last),
            years: years.map_or((2020, 2025), |&(_, first, last)| (first, last)),
            kinds,
            pool: pool.map(Value::from).filter(is_sound).collect(),
            name,
        }
    }
}
