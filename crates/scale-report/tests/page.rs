//! The page, as headless Chromium shows it, and the other pictures of the graph.

mod tools;

use std::process::Command;

use itertools::Itertools;
use scale_core::{Concept, ConceptId, Domain, Feature, Network, Reason, Status, Unit};

/// Concepts of which each uses the one before it and the one at half its place.
fn network(names: impl IntoIterator<Item = String>) -> (Network, Vec<ConceptId>) {
    let mut network = Network::default();
    for (at, name) in (0u32..).zip(names) {
        let used = at.checked_sub(1).into_iter().flat_map(|last| [last, last / 2]).unique();
        let unit = Unit::all(used.map(|used| (Feature::concept(ConceptId(used), [0]), true)));
        network.push(Concept::new(name, vec![Domain::Objects], unit));
    }
    let ids = network.ids().collect();
    (network, ids)
}

/// What a script's `report` variable holds once it has used the page.
fn visit(page: &str, script: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("page.html");
    let helpers = "const all = (selector) => [...document.querySelectorAll(selector)];
        const texts = (selector) => all(selector).map((element) => element.textContent).join(' ');
        const search = (text) => {
            const input = Object.assign(all('input')[0], { value: text });
            input.dispatchEvent(new Event('input'));
            input.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter' }));
        };";
    let probe = format!("<script>{helpers}{script};document.body.textContent = `@@${{report}}@@`</script></body>");
    std::fs::write(&path, page.replace("</body>", &probe)).unwrap();
    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]);
    chromium.arg("--host-resolver-rules=MAP * ~NOTFOUND");
    chromium.arg("--window-size=500,800").arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
    let dom = String::from_utf8(chromium.arg(&path).output().unwrap().stdout).unwrap();
    dom.split("@@").nth(1).unwrap_or_default().to_owned()
}

#[test]
fn ten_thousand_concepts_show_as_a_neighbourhood_that_can_be_searched() {
    if tools::is_missing("chromium") {
        return;
    }
    let (mut network, ids) = network((0..10_000).map(|at| format!("c{at}")));
    (network[ids[41]].status, network[ids[41]].reason) = (Status::Approximate, Some(Reason::Stopped));
    let script = "search('C41');
        const found = [texts('.detail pre'), texts('.detail button'), texts('.detail').includes('stopped early')];
        all('.graph .node.users')[0].click();
        const report = [...found, texts('.detail h2'), location.hash, all('.graph .node').length < 70].join('|')";
    let report = visit(&scale_report::html("tower", &network, &ids), script);
    assert_eq!(report, "c41(A) if c40(A) and c20(A)|c20 c40 c42 c83 c84|true|c42|#c42|true");
}

#[test]
fn odd_names_stay_text_on_a_page_that_fits_a_narrow_window() {
    if tools::is_missing("chromium") {
        return;
    }
    let (network, ids) = network(tools::ODD_NAMES.map(String::from).into_iter().chain(["long".repeat(100)]));
    let script = "all('.graph .node').forEach((node) => node.click());
        const fits = document.documentElement.scrollWidth <= innerWidth;
        const named = texts('.graph .node').includes('<img src=x');
        const report = [all('.graph .node').length, all('img').length, document.title, named, fits].join('|')";
    assert_eq!(visit(&scale_report::html("odd", &network, &ids), script), "29|0|odd|true|true");
}

#[test]
fn odd_names_stay_text_in_pictures() {
    let (network, ids) = network(tools::ODD_NAMES.map(String::from));
    let (dot, svg) = (scale_report::dot(&network, &ids), scale_report::svg(&network, &ids));
    for label in [r#""say \"hi\"""#, r#""back\\slash\\""#, r#""line\\nbreak""#, r#""&amp;amp;""#] {
        assert!(dot.contains(&format!("[label={label},")), "{label} in {dot}");
    }
    assert!(dot.contains("  c3 -> c8;\n") && dot.contains("  c7 -> c8;\n"));
    assert!(!svg.contains("<img") && !svg.contains("<script") && svg.contains("&lt;img"));
    assert_eq!(svg.matches("<path").count(), dot.matches(" -> ").count());
    for shown in [dot, svg, scale_report::text(&network, &ids), scale_report::json(&network, &ids)] {
        assert!(!shown.contains(['\u{1b}', '\0', '\u{202e}']));
    }
}
