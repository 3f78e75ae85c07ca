//! Parses one line straight into symbols, without a tree in between.

use std::fmt;

use scale_core::{ExampleRecord, Number, Origin, Quantifier, SceneRecord, Symbol, Symbols, Value};
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::error::Category;
use serde_json::value::RawValue;

use crate::Purpose;

/// Parses lines, and holds their records until they are taken.
#[derive(Default)]
pub struct Parser {
    pub symbols: Symbols,
    pub scenes: Vec<SceneRecord>,
    pub examples: Vec<ExampleRecord>,
    /// An index into `examples`, and that example's `id`.
    pub ids: Vec<(u32, Box<RawValue>)>,
    /// A key of a scene that means nothing, and its line.
    pub ignored: Vec<(String, u32)>,
    purpose: Purpose,
    /// The names seen in the current map of objects or of facts, and in the current map of attributes.
    names: [Seen; 2],
    /// Numbers of this line that are too large to have been read as integers.
    huge: Vec<f64>,
}

impl Parser {
    pub fn new(purpose: Purpose) -> Parser {
        Parser { purpose, ..Parser::default() }
    }

    /// Adds the record on one line, or says what is wrong with it.
    #[inline]
    pub fn parse(&mut self, line: &str, origin: Origin) -> Result<(), String> {
        let mut json = serde_json::Deserializer::from_str(line);
        json.deserialize_map(Record { parser: self, origin })
            .and_then(|()| json.end())
            .map_err(|e| describe(e, line))?;
        match self.huge.is_empty() {
            true => Ok(()),
            false => rounded_integer(line, &std::mem::take(&mut self.huge)).map_or(Ok(()), |n| Err(too_large(n))),
        }
    }
}

/// serde_json reads an integer beyond 64 bits as the nearest float, which would merge neighbours.
fn rounded_integer<'a>(line: &'a str, huge: &[f64]) -> Option<&'a str> {
    let mut huge = huge.to_vec();
    huge.sort_unstable_by(f64::total_cmp);
    let words = line.split([',', ':', '[', ']', '}']).map(str::trim);
    words
        .filter(|word| word.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit()))
        .find(|word| word.parse().is_ok_and(|x| huge.binary_search_by(|known| known.total_cmp(&x)).is_ok()))
}

fn too_large(integer: impl fmt::Display) -> String {
    format!("the integer {integer} does not fit in 64 bits: write it as a string, or with an exponent")
}

#[cold]
fn describe(error: serde_json::Error, line: &str) -> String {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    let (before, rest) = line.as_bytes().split_at(error.column().saturating_sub(1).min(line.len()));
    match error.classify() {
        Category::Syntax if cause == "trailing characters" && before.ends_with(b"\r") => {
            "the lines end in a bare CR: save the file with LF or CRLF line ends".into()
        }
        Category::Syntax if rest.starts_with(b"NaN") || rest.starts_with(b"Infinity") => {
            format!("NaN or Infinity at column {} is not JSON: write null for what is unknown", error.column())
        }
        _ if line.trim_start().starts_with('[') => "this is a JSON array: write one JSON object a line".into(),
        Category::Eof => "the line ends in the middle of a record: each record must be whole, on one line".into(),
        _ if cause.starts_with("recursion limit") => "the record is nested more than 128 deep".into(),
        Category::Syntax => format!("this is not JSON: {cause} at column {}", error.column()),
        _ => cause.into(),
    }
}

/// The keys seen in one map.
#[derive(Default)]
struct Seen {
    map: u64,
    last_map: Vec<u64>,
}

impl Seen {
    #[inline]
    fn insert(&mut self, key: Symbol) -> bool {
        if key.index() >= self.last_map.len() {
            self.last_map.resize(key.index() + 1, 0);
        }
        std::mem::replace(&mut self.last_map[key.index()], self.map) != self.map
    }
}

/// The keys of a record that mean something.
#[derive(Clone, Copy, Debug)]
enum Known {
    Concept,
    Scene,
    Args,
    Label,
    Meaning,
    Quantifier,
    Id,
    Objects,
    Attributes,
    Facts,
}

/// Makes a visitor the seed of itself.
macro_rules! seed {
    ($visitor:ty, $method:ident) => {
        impl<'de> DeserializeSeed<'de> for $visitor {
            type Value = <Self as Visitor<'de>>::Value;

            #[inline]
            fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Self::Value, D::Error> {
                json.$method(self)
            }
        }
    };
}

macro_rules! expecting {
    ($text:expr) => {
        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str($text)
        }
    };
}

/// A key of a record. One that means nothing is left in the string.
struct Key<'a>(&'a mut String);
seed!(Key<'_>, deserialize_str);

impl Visitor<'_> for Key<'_> {
    type Value = Option<Known>;
    expecting!("a key");

    #[inline]
    fn visit_str<E>(self, key: &str) -> Result<Option<Known>, E> {
        Ok(Some(match key {
            "concept" => Known::Concept,
            "scene" => Known::Scene,
            "args" => Known::Args,
            "label" => Known::Label,
            "meaning" => Known::Meaning,
            "quantifier" => Known::Quantifier,
            "id" => Known::Id,
            "objects" => Known::Objects,
            "attributes" => Known::Attributes,
            "facts" => Known::Facts,
            _ => {
                key.clone_into(self.0);
                return Ok(None);
            }
        }))
    }
}

struct Record<'a> {
    parser: &'a mut Parser,
    origin: Origin,
}

impl<'de> Visitor<'de> for Record<'_> {
    type Value = ();
    expecting!("a scene or an example, as one JSON object a line");

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Record { parser, origin } = self;
        let (mut concept, mut name, mut label, mut quantifier, mut id) = (None, None, None, None, None);
        let (mut args, mut contents, mut meaning) = (Args::new(), None, None);
        let (mut seen, mut other) = (0u16, String::new());
        while let Some(key) = map.next_key_seed(Key(&mut other))? {
            let Some(key) = key else {
                map.next_value_seed(Skip)?;
                continue;
            };
            if seen & 1 << key as u8 != 0 {
                return Err(A::Error::custom(format!(
                    "the key {:?} is given twice",
                    format!("{key:?}").to_lowercase()
                )));
            }
            seen |= 1 << key as u8;
            match key {
                Known::Concept => concept = map.next_value_seed(Scalar(parser, "a string as the concept"))?,
                Known::Scene => name = map.next_value_seed(Scalar(parser, "a string as the scene"))?,
                Known::Args => map.next_value_seed(Arguments(parser, &mut args))?,
                Known::Label if parser.purpose == Purpose::Predict => map.next_value_seed(Skip)?,
                Known::Label => label = map.next_value_seed(Scalar(parser, "true, false or a string as the label"))?,
                Known::Meaning => {
                    meaning = map.next_value::<serde_json::Value>()?.as_str().map(|text| parser.symbols.text(text))
                }
                Known::Quantifier => quantifier = map.next_value_seed(Scalar(parser, "\"exists\" or \"forall\""))?,
                Known::Id if parser.purpose == Purpose::Learn => map.next_value_seed(Skip)?,
                Known::Id => id = Some(map.next_value::<Box<RawValue>>()?),
                Known::Objects | Known::Attributes | Known::Facts => {
                    let scene = contents.get_or_insert_with(|| SceneRecord::new(Symbol::boolean(false), origin));
                    let part = match key {
                        Known::Objects => Part::Objects,
                        Known::Facts => Part::Facts,
                        _ => Part::Attributes(None),
                    };
                    map.next_value_seed(Entries { parser, scene, part })?;
                }
            }
        }
        let scene = name.map(|name| parser.as_text(name));
        let added = match (concept, scene) {
            (Some(concept), _) => quantifier.map(|word| parser.quantifier(word)).transpose().and_then(|quantifier| {
                parser.add_example(ExampleRecord { concept, scene, args, label, meaning, quantifier, origin }, id)
            }),
            _ if seen & (1 << Known::Args as u8 | 1 << Known::Label as u8) != 0 => {
                Err("the example has no \"concept\"".into())
            }
            (None, None) => Err("the record has neither a \"scene\" nor a \"concept\"".into()),
            (None, Some(name)) => {
                parser.add_scene(contents.unwrap_or_else(|| SceneRecord::new(name, origin)), name, other);
                Ok(())
            }
        };
        added.map_err(A::Error::custom)
    }
}

type Args = smallvec::SmallVec<[Symbol; scale_core::MAX_ARITY]>;

impl Parser {
    #[inline]
    fn as_text(&mut self, name: Symbol) -> Symbol {
        if name.is_text() { name } else { self.symbols.text(&self.symbols.name(name)) }
    }

    fn quantifier(&self, word: Symbol) -> Result<Quantifier, String> {
        match self.symbols[word].text().map(|text| &**text) {
            Some("exists") => Ok(Quantifier::Exists),
            Some("forall") => Ok(Quantifier::Forall),
            _ => Err(format!("the quantifier is {:?}, not \"exists\" or \"forall\"", self.symbols.name(word))),
        }
    }

    #[inline]
    fn add_example(&mut self, example: ExampleRecord, id: Option<Box<RawValue>>) -> Result<(), String> {
        match example.label.map(|label| &self.symbols[label]) {
            None if self.purpose.needs_labels() => return Err("the example has no \"label\"".into()),
            Some(Value::Number(n)) => return Err(format!("the label is {n}, not true, false or a string")),
            _ if !example.concept.is_text() => return Err("the concept must be a string".into()),
            _ => {}
        }
        self.ids.extend(id.map(|id| (self.examples.len() as u32, id)));
        self.examples.push(example);
        Ok(())
    }

    fn add_scene(&mut self, mut scene: SceneRecord, name: Symbol, ignored: String) {
        scene.name = name;
        scene.cells.shrink_to_fit();
        self.ignored.extend((!ignored.is_empty()).then_some((ignored, scene.origin.line)));
        self.scenes.push(scene);
    }
}

/// A string, a number, a boolean or null, and what to call it if it is none of them.
struct Scalar<'a>(&'a mut Parser, &'static str);
seed!(Scalar<'_>, deserialize_any);

impl Visitor<'_> for Scalar<'_> {
    type Value = Option<Symbol>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.1)
    }

    #[inline]
    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Some(self.0.symbols.text(text)))
    }

    #[inline]
    fn visit_bool<E>(self, truth: bool) -> Result<Self::Value, E> {
        Ok(Some(Symbol::boolean(truth)))
    }

    #[inline]
    fn visit_i64<E>(self, n: i64) -> Result<Self::Value, E> {
        Ok(Some(self.0.symbols.number(Number::Whole(n))))
    }

    #[inline]
    fn visit_u64<E: Error>(self, n: u64) -> Result<Self::Value, E> {
        self.visit_i64(n.try_into().map_err(|_| E::custom(too_large(n)))?)
    }

    fn visit_f64<E>(self, x: f64) -> Result<Self::Value, E> {
        self.0.huge.extend((x.abs() >= i64::MAX as f64).then_some(x));
        Ok(Some(self.0.symbols.number(Number::Real(x))))
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(None)
    }
}

/// The arguments of an example or of a fact.
struct Arguments<'a>(&'a mut Parser, &'a mut Args);
seed!(Arguments<'_>, deserialize_seq);

impl<'de> Visitor<'de> for Arguments<'_> {
    type Value = ();
    expecting!("a list of arguments");

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while let Some(arg) = list.next_element_seed(Scalar(self.0, "a string or a number as an argument"))? {
            self.1.push(arg.ok_or_else(|| A::Error::custom("an argument is null"))?);
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
enum Part {
    Objects,
    Facts,
    /// Of an object, or of the scene itself.
    Attributes(Option<Symbol>),
}

/// A map from names to objects, to facts or to the values of attributes. Null is as good as an empty one.
struct Entries<'a> {
    parser: &'a mut Parser,
    scene: &'a mut SceneRecord,
    part: Part,
}
seed!(Entries<'_>, deserialize_any);

impl<'de> Visitor<'de> for Entries<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self.part {
            Part::Objects => r#"objects such as {"ann":{"age":30}}"#,
            Part::Facts => r#"facts such as {"parent":[["ann","bob"]]}"#,
            Part::Attributes(_) => r#"attributes such as {"age":30}"#,
        })
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Entries { parser, scene, part } = self;
        let level = usize::from(matches!(part, Part::Attributes(_)));
        parser.names[level].map += 1;
        while let Some(name) = map.next_key_seed(Scalar(parser, "a name"))?.flatten() {
            if !parser.names[level].insert(name) {
                return Err(A::Error::custom(format!("the key {:?} is given twice", parser.symbols.name(name))));
            }
            match part {
                Part::Objects => {
                    scene.objects.push(name);
                    map.next_value_seed(Entries { parser, scene, part: Part::Attributes(Some(name)) })?;
                }
                Part::Facts => map.next_value_seed(Tuples { parser, scene, name })?,
                Part::Attributes(object) => {
                    let scalar = Scalar(parser, "a number, a boolean, a string or null as the value of an attribute");
                    match (object, map.next_value_seed(scalar)?) {
                        (Some(object), Some(value)) => scene.cells.push([object, name, value]),
                        (None, Some(value)) => scene.attributes.push([name, value]),
                        (_, None) => {}
                    }
                }
            }
        }
        Ok(())
    }
}

/// The true tuples of one fact.
struct Tuples<'a> {
    parser: &'a mut Parser,
    scene: &'a mut SceneRecord,
    name: Symbol,
}
seed!(Tuples<'_>, deserialize_seq);

impl<'de> Visitor<'de> for Tuples<'_> {
    type Value = ();
    expecting!(r#"the tuples of a fact, such as [["ann","bob"]]"#);

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let mut args = Args::new();
        while list.next_element_seed(Arguments(self.parser, &mut args))?.is_some() {
            self.scene.fact(self.name, &args);
            args.clear();
        }
        Ok(())
    }
}

/// Any value. Unlike `IgnoredAny`, it is held to serde_json's limit on nesting.
struct Skip;
seed!(Skip, deserialize_any);

macro_rules! skip {
    ($($method:ident $type:ty),*) => {$(
        fn $method<E>(self, _: $type) -> Result<(), E> {
            Ok(())
        }
    )*};
}

impl<'de> Visitor<'de> for Skip {
    type Value = ();
    expecting!("any value");
    skip!(visit_str &str, visit_bool bool, visit_i64 i64, visit_u64 u64, visit_f64 f64);

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while list.next_element_seed(Skip)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while map.next_entry_seed(Skip, Skip)?.is_some() {}
        Ok(())
    }
}
