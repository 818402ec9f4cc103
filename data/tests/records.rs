//! What records hold, checked here by plain code. `benches/data` has an independent validator judge them.

use std::collections::HashSet;

use precedent_data::{Dataset, Entity, Format, Mode, Pools, Result, Settings, Writer};
use serde_json::{Value, json};

fn text(schemas: &[(&str, Value)], settings: Settings, format: Format) -> Result<String> {
    let entities: Vec<_> = schemas.iter().map(|(name, it)| Entity::new(name, "s.json".into(), it.clone())).collect();
    let mut dataset = Dataset::new(&entities, &settings, Pools::new())?;
    let mut writer = Writer::new(Vec::new(), format, entities.len() > 1);
    while dataset.write_next(&mut writer)?.is_some() {}
    Ok(String::from_utf8(writer.finish()?).unwrap())
}

fn draw(schema: Value, count: Option<u64>, mode: Mode) -> Result<Vec<Value>> {
    let text = text(&[("user", schema)], Settings { count, mode, ..Settings::default() }, Format::Json)?;
    Ok(serde_json::from_str(&text).unwrap())
}

fn valid(schema: Value, count: u64) -> Vec<Value> {
    draw(schema, Some(count), Mode::Valid).unwrap()
}

fn object(properties: Value) -> Value {
    let names: Vec<_> = properties.as_object().unwrap().keys().collect();
    json!({"type": "object", "required": names, "properties": properties})
}

fn distinct(records: &[Value], field: &str) -> HashSet<String> {
    records.iter().map(|record| record[field].to_string()).collect()
}

#[test]
fn numbers_and_lengths_stay_within_any_limits() {
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..200 {
        let (low, step, least) = (rng.i64(-5000..5000), rng.i64(1..40), rng.usize(..60));
        let (high, most) = (low + step + rng.i64(..900).max(0), least + rng.usize(..4));
        let schema = object(json!({
            "age": {"type": "integer", "exclusiveMinimum": low, "maximum": high, "multipleOf": step},
            "name": {"type": "string", "minLength": least, "maxLength": most},
        }));
        for record in valid(schema, 5) {
            let (age, length) = (record["age"].as_i64().unwrap(), record["name"].as_str().unwrap().chars().count());
            assert!(low < age && age <= high && age % step == 0 && (least..=most).contains(&length), "{record}");
        }
    }
}

#[test]
fn each_of_many_conditions_is_met_and_each_is_taken() {
    let kinds: Vec<_> = (0..6).map(|n| format!("k{n}")).collect();
    let condition =
        |kind: &String| json!({"if": {"properties": {"kind": {"const": kind}}}, "then": {"required": [kind]}});
    let mut schema = object(json!({"kind": {"enum": kinds}}));
    schema["allOf"] = kinds.iter().map(condition).collect();
    let records = valid(schema, 400);
    assert!(records.iter().all(|record| record.get(record["kind"].as_str().unwrap()).is_some()));
    assert_eq!(distinct(&records, "kind").len(), 6);
}

#[test]
fn a_recursive_schema_ends() {
    let pair = object(json!({"left": {"$ref": "#"}, "right": {"$ref": "#"}}));
    let records = valid(json!({"anyOf": [pair, pair, pair, {"type": "integer"}]}), 50);
    assert!(records.iter().any(|record| record["left"].is_object()) && records.iter().any(Value::is_number));
}

#[test]
fn an_error_names_the_keyword_and_its_place() {
    let rows = [
        (json!({"type": "integer", "minimum": 5, "maximum": 3}), "`maximum` at s.json#/properties/a cannot be met"),
        (json!({"type": "string", "pattern": "^a{5}$", "maxLength": 3}), "`maxLength` at s.json#/properties/a "),
        (
            json!({"type": "array", "items": {"type": "boolean"}, "minItems": 3, "uniqueItems": true}),
            "`uniqueItems` at",
        ),
        (json!({"allOf": [{"type": "string"}, {"type": "null"}]}), "`type` at s.json#/properties/a/allOf/1 "),
        (json!({"not": {}}), "`not` at s.json#/properties/a "),
        (json!({"minimum": "1"}), "`minimum` at s.json#/properties/a must be a number"),
        (json!({"pattern": "("}), "`pattern` at s.json#/properties/a cannot be read"),
        (json!({"$ref": "https://example.com/a.json"}), "`$ref` at s.json#/properties/a points at https:"),
        (json!({"$ref": "#/properties/a"}), "leads back to itself"),
        (json!({"$ref": "#"}), "nests without end"),
        (json!({"enum": [1, 2], "x-unique": true}), "`x-unique` at s.json#/properties/a has too few values"),
    ];
    for (field, message) in rows {
        let error = draw(object(json!({"a": field})), None, Mode::Valid).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn unique_fields_do_not_repeat_even_when_every_value_is_needed() {
    let schema = object(json!({
        "id": {"type": "integer"},
        "email": {"type": "string", "format": "email"},
        "name": {"type": "string", "x-unique": true},
        "gate": {"type": "string", "pattern": "^[A-Z]{2}$", "x-unique": true},
        "seat": {"type": "integer", "minimum": -300, "maximum": 375, "x-unique": true},
    }));
    let records = valid(schema, 26 * 26);
    for field in ["id", "email", "name", "gate", "seat"] {
        assert_eq!(distinct(&records, field).len(), records.len(), "{field}");
    }
}

#[test]
fn references_resolve_whatever_the_order_of_the_entities() {
    let (id, text_id) = (json!({"type": "integer", "minimum": 500}), json!({"type": "string"}));
    let line = object(json!({"buyer": {"type": "string", "x-references": "User.email"}}));
    let order = object(json!({"id": id, "userId": text_id, "parentId": {"type": ["integer", "null"]}, "line": line}));
    let schemas = [("Order", order), ("User", object(json!({"id": text_id, "email": text_id})))];
    let all = text(&schemas, Settings { count: Some(40), ..Settings::default() }, Format::Json).unwrap();
    let all: Value = serde_json::from_str(&all).unwrap();
    let (users, orders) = (all["User"].as_array().unwrap(), all["Order"].as_array().unwrap());
    assert!(distinct(orders, "userId").is_subset(&distinct(users, "id")) && distinct(orders, "parentId").len() > 5);
    for (position, order) in orders.iter().enumerate() {
        assert!(users.iter().any(|user| user["email"] == order["line"]["buyer"]), "{order}");
        assert!(order["parentId"].is_null() || orders[..position].iter().any(|it| it["id"] == order["parentId"]));
    }
}

fn limited() -> Value {
    let mut schema = object(json!({
        "age": {"type": "integer", "minimum": 18, "exclusiveMaximum": 100},
        "tags": {"type": "array", "maxItems": 4, "uniqueItems": true, "items": {"type": "string", "maxLength": 30}},
    }));
    schema["additionalProperties"] = json!(false);
    schema
}

#[test]
fn boundary_records_touch_each_limit() {
    let records = draw(limited(), None, Mode::Boundary).unwrap();
    assert!(distinct(&records, "age").is_superset(&["18".into(), "99".into()].into()));
    assert!(records.iter().any(|record| record["tags"].as_array().unwrap().len() == 4));
    assert!(records.iter().any(|record| record["tags"][0].as_str().is_some_and(|tag| tag.len() == 30)));
}

#[test]
fn an_invalid_record_breaks_the_rule_that_it_names_and_no_other() {
    let broken = |record: &Value| {
        let (age, tags) = (&record["age"], record["tags"].as_array().cloned().unwrap_or_default());
        let rules = [
            ("type", !record.is_object() || record.get("age").is_some_and(|age| !age.is_i64())),
            ("type", record.get("tags").is_some_and(|tags| !tags.is_array()) || tags.iter().any(|it| !it.is_string())),
            ("required", record.is_object() && (record.get("age").is_none() || record.get("tags").is_none())),
            ("additionalProperties", record.get("unexpected").is_some()),
            ("minimum", age.as_f64().is_some_and(|age| age < 18.0)),
            ("exclusiveMaximum", age.as_f64().is_some_and(|age| age >= 100.0)),
            ("maxItems", tags.len() > 4),
            ("uniqueItems", tags.iter().collect::<HashSet<_>>().len() < tags.len()),
            ("maxLength", tags.iter().any(|tag| tag.as_str().is_some_and(|tag| tag.len() > 30))),
        ];
        rules.into_iter().filter(|(_, is_broken)| *is_broken).map(|(rule, _)| rule).collect::<Vec<_>>()
    };
    let entries = draw(limited(), Some(120), Mode::Invalid).unwrap();
    assert_eq!(distinct(&entries, "rule").len(), 8);
    for entry in &entries {
        assert_eq!(broken(&entry["record"]), [entry["rule"].as_str().unwrap()], "{entry}");
        assert!(entry["rule"] != "minimum" || (entry["path"] == "/age" && entry["record"]["age"] == 17), "{entry}");
    }
}

#[test]
fn text_stays_text_in_csv_and_sql() {
    let schema = object(json!({"a\"b": {"const": "it's \"x\",\n--"}, "f": {"const": "=1+A1"}, "n": {"const": "-5"}}));
    let spelled =
        |format| text(&[("My T", schema.clone())], Settings { count: Some(1), ..Settings::default() }, format).unwrap();
    let csv = "\"a\"\"b\",\"f\",\"n\"\r\n\"it's \"\"x\"\",\n--\",\"'=1+A1\",\"-5\"\r\n";
    assert_eq!(spelled(Format::Csv { is_verbatim: false }), csv);
    assert_eq!(spelled(Format::Csv { is_verbatim: true }), csv.replace("'=", "="));
    let sql = "INSERT INTO \"my_t\" (\"a\"\"b\", \"f\", \"n\") VALUES ('it''s \"x\",\n--', '=1+A1', '-5');\n";
    assert_eq!(spelled(Format::Sql), sql);
}
