//! JSON Lines: what is read, and what is refused.

use scale_core::{Data, DataBuilder, Scene, Value};
use scale_io::jsonl::parse;

const SCENE: &str = r#"{"scene":"s","objects":{"a":{"size":1},"b":{}},"facts":{"on":[["a","b"],["a","table"]]}}"#;
const EXAMPLE: &str = r#"{"concept":"c","scene":"s","args":["a"],"label":true}"#;

/// All that a learner sees.
fn contents(data: &Data) -> String {
    let concepts: Vec<_> = data.concepts.iter().map(|c| (&c.name, &c.values, &c.tuples, &c.labels)).collect();
    format!("{:?} {concepts:?}", data.world)
}

#[test]
fn a_bad_third_line_is_named_with_its_cause() {
    let deep = format!(r#"{{"concept":"d","note":{}{}}}"#, "[".repeat(9999), "]".repeat(9999));
    let cases = [
        (r#"{"concept":"c","args":["z"],"label":true}"#, r#"no object "z""#),
        (r#"{"concept":"c","args":["table"],"label":true}"#, r#"no object "table""#),
        (r#"{"concept":"c","scene":"t","args":["a"]}"#, r#"no scene "t""#),
        (r#"{"concept":"c","scene":"S ","args":["a"]}"#, r#"though there is "s""#),
        (r#"{"concept":"c","args":["A"],"label":true}"#, r#"though there is "a""#),
        ("{\"scene\":\"t\"}\r{\"scene\":\"u\"}", "bare CR"),
        (r#"{"concept":"c","args":["a","b"]}"#, "arity 2 here, but 1 at text:2"),
        (r#"{"concept":"d","args":[1,2,3,4,5,6]}"#, "6 arguments"),
        (r#"{"concept":"c","args":["a"],"label":"true"}"#, "a text label here, but a boolean label at text:2"),
        (r#"{"concept":"c","args":["a"],"label":1}"#, "the label is 1"),
        (r#"{"concept":"c","args":[null]}"#, "null"),
        (r#"{"concept":"c","args":"a"}"#, "a list of arguments"),
        (r#"{"concept":"c","args":["a"],"quantifier":"most"}"#, r#""most""#),
        (r#"{"concept":"c","args":["a"],"label":true,"label":false}"#, r#""label" is given twice"#),
        (r#"{"scene":"s","args":["a"],"label":true}"#, r#"no "concept""#),
        (r#"{"scene":"s","objects":{"a":{"size":2}}}"#, "defined differently at text:1"),
        (r#"{"scene":"t","objects":{"a":{},"a":{}}}"#, r#""a" is given twice"#),
        (r#"{"scene":"t","objects":{"a":{"x":null,"x":1}}}"#, r#""x" is given twice"#),
        (r#"{"scene":"t","objects":{"a":{"x":[1]}}}"#, "the value of an attribute"),
        (r#"{"scene":"t","objects":{"a":{"x":1e999}}}"#, "out of range"),
        (r#"{"scene":"t","objects":{"a":{"x":NaN}}}"#, "write null"),
        (r#"{"scene":"t","objects":{"a":{"x":9223372036854775808}}}"#, "64 bits"),
        (r#"{"scene":"t","objects":{"a":{"x":-123456789012345678901}}}"#, "64 bits"),
        (r#"{"scene":"t","facts":{"on":[["a"]]}}"#, "here, but 2 at text:1"),
        (r#"{"scene":"t","objects":{"a":{"x"#, "ends in the middle"),
        (r#"{"scene":"t"} {"scene":"u"}"#, "trailing characters"),
        ("{}", "neither"),
        ("[1]", "one JSON object a line"),
        (&deep, "nested"),
    ];
    for (line, cause) in cases {
        let error = parse(&format!("{SCENE}\n{EXAMPLE}\n{line}\n")).unwrap_err();
        assert!(error.place == "text:3" && error.cause.contains(cause), "{line:.80} gave {error}");
    }
    assert_eq!(parse(" \n\n").unwrap_err().cause, "the file is empty");
}

#[test]
fn numbers_stay_exact_and_null_is_unknown() {
    let data = parse(r#"{"scene":7,"objects":{"a":{"t":1700000000000000001,"x":1e30,"y":3.0,"z":null}}}"#).unwrap();
    let value = |key: &str| data.world.attributes().get(key).and_then(|column| column.value(0));
    let expected = [Some(Value::from(1_700_000_000_000_000_001_i64)), Some(1e30.into()), Some(3.into()), None];
    assert_eq!(["t", "x", "y", "z"].map(value), expected);
    assert_eq!(data.world.scene("7"), Some(0));
}

#[test]
fn many_chunks_in_any_order_on_any_threads_give_what_the_plain_builder_gives() {
    let (mut builder, mut lines) = (DataBuilder::new(), Vec::new());
    // The first scene is longer than a chunk.
    for (at, size) in [20_000, 30, 30].into_iter().enumerate() {
        let mut scene = Scene::new(format!("s{at}"));
        (0..size).for_each(|o| _ = scene.object(format!("é{o}")).set("n", o % 7));
        let objects: Vec<String> = (0..size).map(|o| format!(r#""\u00e9{o}":{{"n":{}}}"#, o % 7)).collect();
        lines.push(format!(r#"{{"objects":{{{}}},"scene":"s{at}"}}"#, objects.join(",")));
        builder.scene(scene);
    }
    for at in 0..20_000 {
        let (concept, scene, object, label) = (at % 11, at % 3, at % 29, at % 5 == 0);
        let args = [Value::from(format!("é{object}")), (at % 13).into()];
        lines.push(format!(
            r#"{{"label":{label},"args":["{}",{}],"concept":"c{concept}","scene":"s{scene}"}}"#,
            args[0], args[1]
        ));
        builder.example(&format!("c{concept}"), &format!("s{scene}"), args, label);
    }
    let expected = contents(&builder.finish().unwrap());
    for threads in [1, 3] {
        lines.reverse();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let data = pool.install(|| parse(&lines.join("\r\n"))).unwrap();
        assert!(contents(&data) == expected);
        let first_line = if threads == 1 { 1 } else { 4 };
        assert!(
            data.concepts.iter().all(|c| c.origins.iter().zip(&c.positions).all(|(o, at)| o.line == at + first_line))
        );
    }
}
