//! What is known of Python's standard functions and types.

use crate::source::reader::Hint::{
    Any, Bool, Bytes, Dict, Element, Entries, EnvironmentName, External, First, Function, Int, Json, Keys, List,
    Number, Numbers, Numeric, OneItem, Printed, Regex, SameItems, Set, Sized, Text, Texts, Values,
};
use crate::source::reader::Library;
use crate::source::{Param, Passing, Type};

#[rustfmt::skip]
pub(crate) static LIBRARY: Library = Library {
    functions: &[
        ("len", &[Sized], Int),
        ("int", &[Numeric, Int], Int),
        ("float", &[Numeric], Number),
        ("decimal.Decimal", &[Numeric], External("decimal.Decimal")),
        ("str repr format print", &[Printed], Text),
        ("bool", &[Any], Bool),
        ("ord", &[Text], Int),
        ("chr hex bin oct", &[Int], Text),
        ("range", &[Int], Numbers),
        ("round", &[Number, Int], Number),
        ("sum math.fsum math.prod statistics.*", &[Numbers, Number], Number),
        ("math.factorial math.gcd math.comb math.isqrt", &[Int], Int),
        ("bisect.*", &[Numbers, Number, Any], Int),
        ("abs pow math.*", &[Number], Number),
        ("divmod time.sleep asyncio.sleep", &[Number], Any),
        ("list tuple sorted reversed iter collections.deque", &[List, Any], SameItems),
        ("set frozenset", &[List], Set),
        ("dict collections.OrderedDict collections.defaultdict", &[Any], Dict),
        ("any all", &[List], Bool),
        ("next random.choice", &[List, Any], OneItem),
        ("collections.Counter itertools.islice itertools.groupby itertools.combinations", &[List, Any], Any),
        ("itertools.chain", &[List], SameItems),
        ("copy.copy copy.deepcopy", &[Any], First),
        ("functools.partial functools.wraps", &[Function, Any], Any),
        ("functools.reduce", &[Function, List, Any], Any),
        ("json.loads", &[Json], Any),
        ("json.dumps", &[Any], Text),
        ("re.escape textwrap.dedent html.escape urllib.parse.quote urllib.parse.unquote", &[Text, Any], Text),
        ("re.compile", &[Regex, Any], External("re.Pattern")),
        ("re.sub re.subn", &[Regex, Any, Text, Any], Text),
        ("re.*", &[Regex, Text, Any], Any),
        ("os.getenv os.environ.get os.environ.pop os.environ.setdefault", &[EnvironmentName, Any], Text),
        ("os.path.exists os.path.isfile os.path.isdir os.path.isabs os.path.islink", &[Text], Bool),
        ("os.path.split os.path.splitext", &[Text], Texts),
        ("os.path.getsize os.path.getmtime", &[Text], Number),
        ("os.path.* os.fspath", &[Text], Text),
        ("pathlib.Path pathlib.PurePath", &[Text], External("pathlib.Path")),
        ("open io.open codecs.open os.listdir os.scandir os.walk os.makedirs os.mkdir os.remove os.stat os.chdir \
            glob.glob shlex.split urllib.parse.urlparse urllib.parse.urlsplit textwrap.* shutil.rmtree", &[Text, Any], Any),
        ("shutil.* os.rename fnmatch.* datetime.datetime.strptime", &[Text, Text, Any], Any),
        ("base64.* hashlib.* binascii.* zlib.*", &[Bytes, Any], Any),
    ],
    methods: &[
        ("lower upper title capitalize casefold swapcase strip lstrip rstrip removeprefix removesuffix decode", &[Text], Text),
        ("replace", &[Text, Text, Int], Text),
        ("format", &[Printed], Text),
        ("ljust rjust center zfill", &[Int, Text], Text),
        ("join", &[Texts], Text),
        ("split rsplit splitlines partition rpartition", &[Text, Int], Texts),
        ("startswith endswith", &[Text, Int], Bool),
        ("encode", &[Text], Bytes),
        ("find rfind match search fullmatch findall finditer", &[Text, Int], Any),
        ("sub", &[Any, Text, Int], Text),
        ("append add remove discard count index", &[Element, Any], Any),
        ("extend", &[List], Any),
        ("insert", &[Int, Any], Any),
        ("keys", &[], Keys),
        ("values", &[], Values),
        ("items", &[], Entries),
        ("copy", &[], First),
    ],
    receivers: &[
        (Text, "capitalize casefold center count encode endswith expandtabs find format index isalnum isalpha isascii \
            isdecimal isdigit isidentifier islower isnumeric isspace istitle isupper join ljust lower lstrip partition \
            removeprefix removesuffix replace rfind rindex rjust rpartition rsplit rstrip split splitlines startswith \
            strip swapcase title translate upper zfill"),
        (List, "append clear copy count extend index insert pop remove reverse sort"),
        (Dict, "clear copy get items keys pop popitem setdefault update values"),
        (Set, "add clear copy difference discard intersection isdisjoint issubset issuperset pop remove union update"),
        (Bytes, "decode endswith find hex replace split startswith strip"),
        (Int, "bit_length to_bytes"),
        (Number, "is_integer"),
        (External("datetime.datetime"), "astimezone date isoformat isoweekday strftime timestamp timetuple weekday"),
        (External("datetime.timedelta"), "total_seconds"),
        (External("re.Pattern"), "findall finditer fullmatch match search sub"),
        (External("pathlib.Path"), "exists expanduser glob is_dir is_file iterdir joinpath mkdir read_bytes read_text \
            relative_to rglob with_name with_suffix write_bytes write_text"),
    ],
    environments: &["os.environ"],
};

const TYPE_MODULES: &[&str] =
    &["", "builtins", "typing", "typing_extensions", "collections", "collections.abc", "numbers", "dataclasses"];

/// A `...` among the arguments is `External("...")`.
pub(crate) fn outside_type(name: &str, args: &[Type]) -> Type {
    let (module, short) = name.rsplit_once('.').unwrap_or(("", name));
    let is_ellipsis = |ty: &Type| matches!(ty, Type::External(name) if name == "...");
    let arg = |position: usize| Box::new(args.get(position).filter(|ty| !is_ellipsis(ty)).cloned().unwrap_or_default());
    match short {
        _ if !TYPE_MODULES.contains(&module) => Type::External(name.into()),
        "str" | "Text" | "AnyStr" | "LiteralString" => Type::Text,
        "int" | "SupportsInt" | "SupportsIndex" | "Integral" => Type::Int,
        "float" | "SupportsFloat" | "Number" | "Real" => Type::Number,
        "bool" | "TypeGuard" | "TypeIs" => Type::Bool,
        "bytes" | "bytearray" => Type::Bytes,
        "NoReturn" | "Never" => Type::Null,
        "Any" | "object" | "Self" | "Hashable" | "Generic" | "Protocol" | "TypedDict" => Type::Unknown,
        "tuple" | "Tuple" if !args.is_empty() && !args.iter().any(is_ellipsis) => match args {
            [Type::Tuple(items)] if items.is_empty() => Type::Tuple(Vec::new()),
            _ => Type::Tuple(args.to_vec()),
        },
        "list" | "List" | "tuple" | "Tuple" | "Sequence" | "MutableSequence" | "Iterable" | "Iterator"
        | "Generator" => Type::List(arg(0)),
        "Collection" | "Container" | "Reversible" | "Sized" => Type::List(arg(0)),
        "set" | "Set" | "frozenset" | "FrozenSet" | "AbstractSet" | "MutableSet" => Type::Set(arg(0)),
        "dict" | "Dict" | "Mapping" | "MutableMapping" | "OrderedDict" | "defaultdict" | "DefaultDict" => {
            Type::Dict(arg(0), arg(1))
        }
        "Optional" => Type::stated_union(vec![*arg(0), Type::Null]),
        "Union" | "Literal" => Type::stated_union(args.to_vec()),
        "Annotated" | "Final" | "ClassVar" | "Required" | "NotRequired" | "ReadOnly" | "InitVar" | "Unpack" => *arg(0),
        "Awaitable" => Type::Promise(arg(0)),
        "Coroutine" => Type::Promise(arg(2)),
        "Callable" => {
            let types = if let Type::Tuple(types) = *arg(0) { types } else { Vec::new() };
            let param = |(position, declared)| Param {
                declared,
                ..Param::new(format!("arg{}", position + 1_usize), Passing::Position)
            };
            Type::Function { params: types.into_iter().enumerate().map(param).collect(), returns: arg(1) }
        }
        "Pattern" | "Match" => Type::External(format!("re.{short}")),
        "Type" => Type::External("type".into()),
        _ => Type::External(name.into()),
    }
}
