//! `generate-data` on files: schemas as people save them, source types, and the team's values.

use precedent_tests::{Changes, Project};
use serde_json::{Value, json};

use crate::generation::{list, text};

const API: &str = "\u{feff}openapi: 3.0.3\r
components:\r
  schemas:\r
    Order:\r
      required: [id, userId]\r
      properties: { id: { type: integer }, userId: { type: integer } }\r
    User:\r
      required: [id, city]\r
      properties:\r
        id: { type: integer, minimum: 70 }\r
        city: { $ref: 'parts/the%20city.json' }\r
";

fn api() -> Project {
    Project::new(&[("api.yaml", API), ("parts/the city.json", r#"{"type": "string"}"#)])
}

fn draw(project: &Project, args: &[&str]) -> Value {
    project.precedent(&[&["generate-data", "--count", "60"], args].concat()).assert_code(0).json()
}

#[test]
fn the_seed_and_the_locale_decide_the_records_and_nothing_is_left_behind() {
    let project = api();
    let before = project.snapshot();
    let users = |args: &[&str]| draw(&project, &[&["--schema", "api.yaml#User"], args].concat());
    assert!(users(&[]) == users(&[]) && users(&[]) != users(&["--seed", "1"]));
    assert!(list(&users(&["--locale", "de-DE"])).iter().any(|user| user["city"] == "Berlin"));
    let document = users(&["--json"]);
    assert!(document["data"] == users(&[]) && document["entities"][0]["records"] == 60, "{document}");
    assert_eq!(project.changes_since(&before), Changes::default());
}

#[test]
fn sql_loads_into_a_database_that_enforces_its_keys() {
    let project = api().with_venv("");
    project.precedent(&["generate-data", "--schema", "api.yaml", "--count", "50", "-o", "seed.sql"]).assert_code(0);
    let script = r#"import sqlite3
db = sqlite3.connect(":memory:")
db.executescript('''pragma foreign_keys = on; create table user (id integer primary key, city text not null);
create table "order" (id integer primary key, userId integer not null references user);''' + open("seed.sql").read())
print(db.execute('select count(*) from "order" join user on userId = user.id').fetchone()[0])"#;
    assert_eq!(project.run(&[".venv/bin/python", "-c", script]).assert_code(0).stdout, "50\n");
}

#[test]
fn bad_input_is_named_and_the_output_file_stays() {
    let project = api().with_files(&[("out.json", "kept"), ("bad.json", r#"{"type": "text"}"#), ("cut.json", "{")]);
    let rows: [(&[&str], &str); 6] = [
        (&["--schema", "bad.json"], "`type` at bad.json# must be"),
        (&["--schema", "cut.json"], "line 1 column 1"),
        (&["--schema", "api.yaml#Cart"], "name one of Order, User"),
        (&["--schema", "api.yaml#User", "--unique", "city", "--locale", "xx"], "use one of en"),
        (&["--schema", "api.yaml#User", "--unique", "town"], "no field is named town"),
        (&["--type", "api.yaml"], "names no type"),
    ];
    for (args, message) in rows {
        project.precedent(&[&["generate-data", "-o", "out.json"], args].concat()).assert_code(2).assert_stderr(message);
    }
    assert_eq!(project.read("out.json"), "kept");
}

#[test]
fn a_typescript_type_gives_records_that_compile_and_hold_the_teams_values() {
    let project = Project::vitest(&[
        (
            "src/role.ts",
            "export enum Role { Admin = 'admin', Guest = 'guest' }\nexport type Box<T> = { items: T[] };\n",
        ),
        (
            "src/user.ts",
            "import type { Box, Role } from './role';
interface Base { id: number; secret: string }
export interface User extends Omit<Base, 'secret'> {
  city: string; plan: 'free' | 'pro' | null; boss?: User; box: Box<[string, boolean]>;
}
export interface Member { role: Role; since: Date; greet(): string }
",
        ),
        ("src/user.test.ts", "it('a', () => { const user = { city: 'Lilliput' }; expect(user.city).toBe('x'); });\n"),
    ]);
    let users = draw(&project, &["--type", "src/user.ts#User"]);
    assert!(list(&users).iter().any(|user| user["city"] == "Lilliput") && users.to_string().contains("\"boss\""));
    assert!(!draw(&project, &["--type", "src/user.ts#User", "--no-pools"]).to_string().contains("Lilliput"));
    let users = users.to_string();
    project
        .write("src/all.ts", format!("import type {{ User }} from './user';\nexport const all: User[] = {users};\n"));
    project
        .run(&["node_modules/.bin/tsc", "--strict", "--noEmit", "--types", "node", "--skipLibCheck", "src/all.ts"])
        .assert_code(0);
    for member in list(&draw(&project, &["--type", "src/user.ts#Member"])) {
        assert!(["admin", "guest"].contains(&text(&member["role"])) && text(&member["since"]).ends_with('Z'));
    }
}

#[test]
fn python_models_keep_their_declared_limits() {
    let source = r#"from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto
from typing import Annotated, NotRequired, TypedDict

from pydantic import BaseModel, Field

TOP = 9
Code = Annotated[str, Field(pattern=r"^X\d$")]

class Size(Enum):
    SMALL = auto()
    LARGE = auto()

class Extra(TypedDict):
    note: NotRequired[str]
    flag: bool

@dataclass
class Part:
    size: Size
    extra: Extra

class Base(BaseModel):
    level: int = Field(gt=7, le=TOP, alias="lvl")

class Kit(Base):
    codes: list[Code] = Field(min_length=4)
    part: Part
    price: Decimal = Field(gt=8, max_digits=2, decimal_places=1)
    country: str = Field(max_length=2)
"#;
    let project = Project::pytest(&[("src/kit.py", source)]);
    for kit in list(&draw(&project, &["--type", "src/kit.py#Kit"])) {
        let (codes, part) = (list(&kit["codes"]), &kit["part"]);
        assert!(codes.len() >= 4 && codes.iter().all(|code| text(code).len() == 2 && text(code).starts_with('X')));
        assert!([json!(8), json!(9)].contains(&kit["lvl"]) && [json!(1), json!(2)].contains(&part["size"]), "{kit}");
        assert!((81..100).any(|tenths| kit["price"].as_f64() == Some(f64::from(tenths) / 10.0)), "{kit}");
        assert_eq!(kit["country"], "US");
        assert!(part["extra"]["flag"].is_boolean(), "{kit}");
    }
    project.precedent(&["generate-data", "--type", "src/kit.py#Box"]).assert_code(2).assert_stderr("has no type Box");
}
