//! Names and notes from a user's files stay text in every output.

use quick_xml::Reader;
use quick_xml::events::Event;

use crate::desk::{BAR, Csv, Desk};

const MARKUP: &str = "<script>alert('&')</script>";

/// Checks that a document is well formed, and that no name in it became an element.
#[track_caller]
fn assert_inert(document: &str) {
    let mut reader = Reader::from_str(document);
    loop {
        match reader.read_event().unwrap() {
            Event::Start(element) | Event::Empty(element) => {
                assert!(element.attributes().all(|attribute| attribute.is_ok()));
            }
            Event::Eof => break,
            _ => {}
        }
    }
    assert!(!document.contains("<script"));
}

#[test]
fn markup_and_formulas_stay_text() {
    let desk = Desk::new();
    let output = format!("=1+1,\"{MARKUP}");
    let case = BAR.replace("Pressure in a draining bar", MARKUP).replace("\"bar\"", "\"<script>\"");
    desk.write("<script>.ron", case.replace("version: 1", &format!("outputs: {{{output:?}: \"2*p\"}}")));
    desk.succeed("run '<script>.ron' --tolerance 1e-3 --time-limit 300 --out run");
    desk.succeed("predict run --grid 3 --out 'out&<script>.pvd'");
    assert_eq!(desk.predict("run --grid 3").header, ["z", "t", "p", &format!("'{output}")]);
    assert!(Csv::parse(&desk.read("run/history.csv")).header.iter().all(|name| !name.starts_with('=')));

    for ending in ["html", "svg", "vtu", "pvd"] {
        let files = desk.contents("").into_iter().filter(|file| file.0.extension().is_some_and(|end| end == ending));
        let documents: Vec<_> = files.map(|file| String::from_utf8(file.1).unwrap()).collect();
        documents.iter().for_each(|document| assert_inert(document));
        assert!(documents.iter().any(|document| document.contains("&lt;script")), "{ending}");
    }
}
