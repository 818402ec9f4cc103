//! What is known of JavaScript's standard functions and types.

use crate::source::reader::Hint::{
    Any, Bool, Continuation, Dict, Element, Entries, External, First, Function, Int, Json, Keys, List, Map, Number,
    Numeric, OneItem, Predicate, Printed, Promise, Regex, SameItems, Set, Text, Texts, Values, Visitor,
};
use crate::source::reader::Library;
use crate::source::{Field, Param, Passing, Type};

#[rustfmt::skip]
pub(crate) static LIBRARY: Library = Library {
    functions: &[
        ("Math.*", &[Number], Number),
        ("parseInt parseFloat Number Number.parseInt Number.parseFloat", &[Numeric, Int], Number),
        ("isNaN isFinite Number.isNaN Number.isFinite Number.isSafeInteger", &[Numeric], Bool),
        ("String", &[Printed], Text),
        ("Boolean", &[Any], Bool),
        ("String.fromCharCode String.fromCodePoint", &[Int], Text),
        ("encodeURIComponent decodeURIComponent encodeURI decodeURI btoa atob", &[Text], Text),
        ("JSON.parse", &[Json, Any], Any),
        ("JSON.stringify", &[Any], Text),
        ("RegExp", &[Regex, Text], External("RegExp")),
        ("Date", &[Numeric], External("Date")),
        ("Date.now performance.now", &[], Number),
        ("Date.parse", &[Text], Number),
        ("URL", &[Text], External("URL")),
        ("Error TypeError RangeError", &[Printed, Any], Any),
        ("Object.keys Object.getOwnPropertyNames", &[Dict], Keys),
        ("Object.values", &[Dict], Values),
        ("Object.entries", &[Dict], Entries),
        ("Object.freeze Object.seal structuredClone", &[Any], First),
        ("Array.from", &[Any], SameItems),
        ("Set", &[List], Set),
        ("Map", &[Any], Map),
        ("Promise.all Promise.allSettled Promise.race Promise.any", &[List], Promise),
        ("Promise Promise.*", &[Any], Promise),
        ("setTimeout setInterval", &[Function, Number, Any], Any),
        ("setImmediate queueMicrotask process.nextTick requestAnimationFrame", &[Function, Any], Any),
        ("path.isAbsolute fs.existsSync", &[Text], Bool),
        ("path.join path.resolve path.dirname path.basename path.extname path.relative path.normalize", &[Text], Text),
        ("path.* fs.* fs.promises.* fs/promises.* url.* fetch", &[Text, Any], Any),
        ("Buffer.from Buffer.byteLength", &[Printed], Any),
    ],
    methods: &[
        ("toLowerCase toUpperCase trim trimStart trimEnd toString toISOString normalize", &[Any], Text),
        ("charAt substring substr repeat toFixed toPrecision", &[Int], Text),
        ("padStart padEnd", &[Int, Text], Text),
        ("replace replaceAll join", &[Text], Text),
        ("split", &[Text, Int], Texts),
        ("startsWith endsWith test", &[Text, Int], Bool),
        ("exec", &[Text, Any], Any),
        ("charCodeAt codePointAt getTime", &[Int], Number),
        ("includes has", &[Element, Int], Bool),
        ("indexOf lastIndexOf", &[Element, Int], Number),
        ("push unshift", &[Element], Any),
        ("slice splice", &[Int, Int, Any], SameItems),
        ("concat reverse toReversed", &[Any], SameItems),
        ("filter", &[Predicate, Any], SameItems),
        ("sort toSorted", &[Visitor], SameItems),
        ("find findLast", &[Predicate, Any], OneItem),
        ("pop shift at", &[Int], OneItem),
        ("map flatMap", &[Visitor, Any], List),
        ("some every", &[Predicate, Any], Bool),
        ("forEach findIndex findLastIndex", &[Visitor, Any], Any),
        ("then", &[Continuation, Function], Promise),
        ("catch finally", &[Function], Promise),
    ],
    receivers: &[
        (Text, "length at charAt charCodeAt codePointAt concat endsWith includes indexOf lastIndexOf localeCompare \
            match matchAll normalize padEnd padStart repeat replace replaceAll slice split startsWith substr substring \
            toLocaleLowerCase toLocaleUpperCase toLowerCase toUpperCase trim trimEnd trimStart"),
        (List, "length at concat every fill filter find findIndex findLast findLastIndex flat flatMap forEach includes \
            indexOf join lastIndexOf map pop push reduce reduceRight reverse shift slice some sort splice toReversed \
            toSorted unshift"),
        (Set, "size add clear delete forEach has values"),
        (Map, "size clear delete entries forEach get has keys set values"),
        (Promise, "then catch finally"),
        (Number, "toFixed toPrecision toExponential"),
        (External("RegExp"), "test exec"),
        (External("Date"), "getTime getFullYear getMonth getDate getDay getHours getMinutes getSeconds getMilliseconds \
            getTimezoneOffset getUTCFullYear getUTCMonth getUTCDate getUTCDay getUTCHours getUTCMinutes getUTCSeconds \
            setDate setFullYear setHours setMinutes setMonth toDateString toISOString toLocaleDateString toUTCString"),
    ],
    environments: &["process.env", "import.meta.env"],
};

/// The global types that the model has a variant for.
pub(super) fn container(name: &str, args: &[Type]) -> Option<Type> {
    let arg = |position: usize| Box::new(args.get(position).cloned().unwrap_or_default());
    Some(match name {
        "Array" | "ReadonlyArray" | "Iterable" | "ArrayLike" | "array" => Type::List(arg(0)),
        "Set" | "ReadonlySet" => Type::Set(arg(0)),
        "Map" | "ReadonlyMap" => Type::Map(arg(0), arg(1)),
        "Promise" | "PromiseLike" => Type::Promise(arg(0)),
        "Object" => Type::Dict(Box::new(Type::Text), arg(1)),
        "Function" | "CallableFunction" | "VoidFunction" => Type::any_function(),
        "String" | "PropertyKey" | "Uppercase" | "Lowercase" | "Capitalize" | "Uncapitalize" => Type::Text,
        "Number" | "float" => Type::Number,
        "int" | "integer" => Type::Int,
        "Boolean" | "bool" => Type::Bool,
        "bigint" | "BigInt" => Type::BigInt,
        "undefined" => Type::Undefined,
        _ => return None,
    })
}

pub(crate) fn outside_type(name: &str, args: &[Type]) -> Type {
    let props = || args.first().cloned().unwrap_or_default();
    match name.strip_prefix("react.").or(name.strip_prefix("React.")) {
        Some("FC" | "FunctionComponent" | "VFC" | "ComponentType") => {
            let params = vec![Param { declared: props(), ..Param::new("props", Passing::Position) }];
            Type::Function { params, returns: Box::new(Type::External("JSX.Element".into())) }
        }
        Some("PropsWithChildren") => {
            let children = Field { optional: true, ..Field::new("children", Type::External("react.ReactNode".into())) };
            Type::Intersection(vec![props(), Type::Shape(vec![children])])
        }
        Some(inner) if inner.ends_with("EventHandler") || inner == "Dispatch" => Type::any_function(),
        Some(inner) => Type::External(format!("react.{inner}")),
        None => container(name, args).unwrap_or_else(|| Type::External(name.into())),
    }
}
