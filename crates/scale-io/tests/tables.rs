//! Tables: what is read from files as people save them, and what is refused.
#![cfg(feature = "tables")]

use std::fs;

use scale_core::{Data, Label, Value};
use scale_io::{Dataset, DateOrder, Error, Prediction, Purpose, Request, Schema, TableOptions};

const CLEAN: &str = "\
id,income,applied,owner,city,approved
a,1234.5,2024-01-31,true,\"Köln, Süd\",yes
b,,2024-02-01,false,Bonn,no
c,-0.25,2023-12-03,true,?,yes
d,7,2024-02-01,false,Bonn,
";

/// Reads files of these names and texts from a folder of their own.
fn read_files(files: &[(&str, &str)], request: Request) -> Result<Dataset, Error> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    Request { paths: vec![folder.path().into()], ..request }.read()
}

fn read(text: &str) -> Result<Dataset, Error> {
    read_files(&[("t.csv", text)], Request::default())
}

fn reread(text: &str, schema: &Schema, purpose: Purpose) -> Result<Dataset, Error> {
    read_files(&[("t.csv", text)], Request { schema: schema.clone(), purpose, ..Request::default() })
}

fn targeting(targets: &[&str]) -> Request {
    let targets = targets.iter().map(ToString::to_string).collect();
    Request { tables: TableOptions { targets, ..TableOptions::default() }, ..Request::default() }
}

/// All that a learner sees, and all that the model file keeps.
fn contents(dataset: &Dataset) -> String {
    let concepts: Vec<_> = dataset.data.concepts.iter().map(|c| (&c.name, &c.values, &c.tuples, &c.labels)).collect();
    format!("{:?} {concepts:?} {:?}", dataset.data.world, dataset.schema)
}

fn value(data: &Data, object: impl Into<Value>, attribute: &str) -> Option<Value> {
    data.world.attributes()[attribute].value(data.world.object(0, &object.into()).unwrap())
}

fn facts(data: &Data, name: &str) -> Vec<String> {
    let text = |tuple: &[u32]| tuple.iter().map(|&o| data.world.name(o).to_string()).collect::<Vec<_>>().join(" ");
    data.world.relations()[name].tuples().map(text).collect()
}

#[test]
fn cells_get_their_values() {
    let Dataset { data, schema, .. } = read(CLEAN).unwrap();
    let of_a = ["income", "applied", "applied_in_days", "owner", "city"].map(|name| value(&data, "a", name).unwrap());
    assert_eq!(of_a, [Value::from(1234.5), 20_240_131.into(), 19_753.into(), true.into(), "Köln, Süd".into()]);
    assert_eq!((value(&data, "b", "income"), value(&data, "c", "city")), (None, None));
    assert_eq!(data.world.attributes().len(), 5);
    assert_eq!((data.concepts[0].len(), data.concepts[0].truths().count()), (3, 2));
    assert_eq!(schema.spell("approved", &true.into()), Label::from("yes"));
}

#[test]
fn a_spreadsheets_file_reads_like_the_clean_one() {
    let german = "\u{feff}Anträge, 2024;;;;;\r\n;;;;;\r\n id ;income;applied;owner;city;approved;\r\n\
                  d;7;01.02.2024;FALSE;Bonn;;\r\n\r\na;1.234,50 €;31.01.2024;TRUE;Köln, Süd; yes;\r\n\
                  b;NA;01.02.2024;FALSE;\"Bonn\";no;\r\nc;-0,25;03.12.2023;TRUE;;yes;\r\n;;;;;\r\n";
    let american = "city\tid\towner\tincome\tapplied\tapproved\rKöln, Süd\ta\tYes\t$1,234.50\t1/31/24\tyes\r\
                    Bonn\tb\tNo\t-\t2/1/24\tno\rN/A\tc\tYes\t(0.25)\t12/3/23\tyes\rBonn\td\tNo\t7.00\t2/1/24\t";
    for text in [german, american] {
        assert_eq!(contents(&read(text).unwrap()), contents(&read(CLEAN).unwrap()));
    }
}

#[test]
fn the_order_of_rows_without_a_key_does_not_matter() {
    let mut rows: Vec<String> = (0..5000).map(|n| format!("{},{},{}", n % 71, n % 13, n / 2500)).collect();
    let first = contents(&read(&format!("a,b,y\n{}", rows.join("\n"))).unwrap());
    rows.reverse();
    assert!(first == contents(&read(&format!("a,b,y\n{}", rows.join("\n"))).unwrap()));
}

#[test]
fn a_bad_table_is_refused_with_line_and_cause() {
    let amounts: String = (0..40).map(|n| format!("1,{n}.5\n")).collect();
    for (text, place, cause) in [
        ("a,b,y\r\n1,2,no\r\n\r\n\"3\r\n\",4,no\r\n5,yes\r\n", "t.csv:6", "this row has 2"),
        ("a,b,y\n1,2,no\n1,2,no\n3,4,yes,5\n", "t.csv:4", "this row has 4"),
        ("a,y\n1,no\n2,\"yes\n3,no\n", "t.csv:3", "never closes"),
        ("a,a,y\n1,2,no\n", "t.csv:1", "two columns"),
        ("5.1,3.5,setosa\n4.9,3.0,setosa\n", "t.csv:1", "not a header"),
        ("a;y\n1,234;no\n2,345;yes\n", "t.csv:2", "--decimal"),
        ("a,y\n1/1/2024,no\n01/02/2024,yes\n", "t.csv:3", "--dates"),
        ("a,y\n2024-01-01,no\n2024-01-02,no\n2023-02-29,yes\n", "t.csv:4", "2023-02-29"),
        ("a,y\n$1,no\n€1,yes\n", "t.csv:3", "currencies"),
        (&format!("a,y\n{amounts}"), "t.csv", "is numeric"),
        ("a,y\n", "t.csv", "no labels"),
        ("\n \n", "t.csv", "empty"),
    ] {
        let error = read(text).err().unwrap_or_else(|| panic!("{text:?} was read"));
        assert!(error.place.ends_with(place) && error.cause.contains(cause), "{text:?} gave {error}");
    }
}

#[test]
fn an_option_settles_what_is_ambiguous() {
    let tables = TableOptions { date_order: Some(DateOrder::MonthFirst), ..TableOptions::default() };
    let dataset = read_files(&[("t.csv", "a,y\n01/02/2024,yes\n")], Request { tables, ..Request::default() });
    assert_eq!(value(&dataset.unwrap().data, 1, "a"), Some(20_240_102.into()));
}

#[test]
fn text_among_numbers_is_kept_and_said_aloud() {
    let dataset = read("id,doors,y\n1,2,no\n2,5more,yes\n3,1700000000000000001,no\n").unwrap();
    let expected = [Value::from(2), "5more".into(), 1_700_000_000_000_000_001_i64.into()];
    assert_eq!([1, 2, 3].map(|id| value(&dataset.data, id, "doors").unwrap()), expected);
    assert!(dataset.notes.iter().any(|note| note.contains("t.csv:3") && note.contains("5more")));
}

#[test]
fn later_tables_are_read_like_the_first() {
    let schema = read("size,code,y\n1,a,2\n2,b,3\n").unwrap().schema;
    let data = reread("CODE,note,Size,y\n7,x,5,3.0\n", &schema, Purpose::Test).unwrap().data;
    assert_eq!((value(&data, 1, "code"), value(&data, 1, "size")), (Some("7".into()), Some(5.into())));
    assert_eq!(data.concepts[0].label(0), Some(&"3".into()));
    let cause = |text, purpose| reread(text, &schema, purpose).err().unwrap().cause;
    assert!(cause("code,y\na,2\n", Purpose::Predict).contains("no column \"size\""));
    assert!(cause("size,code\n1,a\n", Purpose::Test).contains("no column \"y\""));
    assert!(cause("size,code\nbig,a\n", Purpose::Predict).contains("holds numbers"));
}

#[test]
fn a_filled_table_keeps_its_cells_and_holds_no_formula() {
    let schema = read("a,y\n1,=yes()\n2,no\n").unwrap().schema;
    let dataset = reread("@note;a\n+cmd|x;-1,5\n\"x;\"\"y\";2\n", &schema, Purpose::Predict).unwrap();
    let (examples, labels) = (&dataset.data.concepts[0], ["=yes()", "no"].map(Label::from));
    let predictions = [0, 1].map(|row| Prediction { examples, row, label: &labels[row], probability: 1.0 });
    let mut out = Vec::new();
    dataset.form.unwrap().fill(&predictions, &mut out).unwrap();
    assert_eq!(String::from_utf8(out).unwrap(), "'@note;a;y\n'+cmd|x;-1,5;'=yes()\n\"x;\"\"y\";2;no\n");
}

const USERS: (&str, &str) = ("users.csv", "id,type,age,manager_id\n1,staff,2,\n2,guest,1,1\n3,guest,3,1.0\n");
const ITEMS: (&str, &str) = ("item.csv", "sku,price\npen,1\nink,2\n");

#[test]
fn links_are_found_from_names_and_values() {
    let orders = ("orders.csv", "OrderID,UserID,gift,late\n1,2,ink,yes\n2,9,pen,no\n7,1,,no\n");
    let likes = ("likes.csv", "user_id,sku\n1,pen\n2,ink\n");
    let Dataset { data, notes, .. } = read_files(&[USERS, ITEMS, orders, likes], targeting(&["orders.late"])).unwrap();
    assert_eq!(data.world.relations().len(), 4);
    assert_eq!(facts(&data, "user"), ["1 users:2", "7 users:1"]);
    assert_eq!(facts(&data, "gift"), ["1 ink", "2 pen"]);
    assert_eq!(facts(&data, "likes"), ["users:1 pen", "users:2 ink"]);
    assert_eq!(facts(&data, "manager"), ["users:2 users:1", "users:3 users:1"]);
    let of_user = ["type", "users_type", "age"].map(|name| value(&data, "users:1", name).unwrap());
    assert_eq!(of_user, [Value::from("users"), "staff".into(), 2.into()]);
    assert!(notes.iter().any(|note| note.contains("orders.csv:3: the key \"9\"")), "{notes:?}");
}

#[test]
fn a_target_in_a_table_without_a_key_is_a_concept_over_its_links() {
    let ratings = ("ratings.csv", "user_id,item,stars,liked\n1,pen,5,1\n1,ink,2,0\n");
    let data = read_files(&[USERS, ITEMS, ratings], targeting(&["ratings.liked"])).unwrap().data;
    let names: Vec<Value> = data.concepts[0].tuples.args(1).into_iter().map(|o| data.world.name(o)).collect();
    assert_eq!(names, [Value::from("users:1"), "pen".into()]);
    assert_eq!(facts(&data, "stars"), ["users:1 ink 2", "users:1 pen 5"]);
}

#[test]
fn a_column_that_fits_two_tables_alike_is_not_linked() {
    let sales = ("sales.csv", "id,buyer_id,ok\n1,3,y\n2,1,n\n3,1,n\n");
    let Dataset { data, notes, .. } = read_files(&[USERS, sales], targeting(&["ok"])).unwrap();
    assert!(!data.world.relations().contains_key("buyer"));
    assert!(notes.iter().any(|note| note.contains("--link sales.buyer_id=")), "{notes:?}");
}

#[test]
fn the_user_overrides_keys_and_links() {
    let visits = ("visits.csv", "ticket,who,user_id,ok\n5,3,1,y\n6,1,2,n\n");
    let mut request = targeting(&["ok"]);
    request.tables.keys = vec!["visits.ticket".into()];
    request.tables.links = vec!["visits.who=users.id".into(), "visits.user_id=".into()];
    let data = read_files(&[USERS, visits], request).unwrap().data;
    assert_eq!(facts(&data, "who"), ["5 users:3", "6 users:1"]);
    assert_eq!(value(&data, 6, "user_id"), Some(2.into()));
}

#[test]
fn linked_tables_need_a_target_and_keys_that_do_not_repeat() {
    assert!(read_files(&[USERS, ITEMS], Request::default()).err().unwrap().cause.contains("--target"));
    let error = read_files(&[USERS, ("teams.csv", "id,y\n1,no\n1,yes\n")], targeting(&["y"])).err().unwrap();
    assert!(error.place.ends_with("teams.csv:3") && error.cause.contains("repeats \"1\""), "{error}");
}
