//! Seeded mutations of good input never panic. POREPINN_MUTATIONS sets how many each test tries.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use porepinn::io::table::{Options, Table};
use porepinn::io::{Points, Record};
use porepinn::physics::case::Source;
use porepinn::physics::units::parse_measure;
use porepinn::{Error, Job};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::desk::{BAR, ROOT};

/// Pieces that parsers tend to trip on, between bars.
const PIECES: &str = "0|-1|1e308|1e-320|99999999999999999999|2147483648|NaN|inf|-|^|^-|^99|*|/|/0|(|)|[|]|{|}|\"|\\|,|;|:|=|.|_| |\n|\t|é|²|µ|−|（|😀|dz(|dt(|grad(|sqrt(|()|[]";

fn mutate(text: &str, random: &mut Xoshiro256PlusPlus) -> String {
    let (mut text, pieces): (Vec<char>, Vec<_>) = (text.chars().collect(), PIECES.split('|').collect());
    for _ in 0..random.random_range(1..=3) {
        let [mut place, source] = [(); 2].map(|()| {
            let start = random.random_range(0..=text.len());
            start..text.len().min(start + random.random_range(0..6))
        });
        // A changed number leaves the syntax whole, and so reaches the checks behind it.
        if let Some(digit) = text[place.start..].iter().position(char::is_ascii_digit).filter(|_| random.random()) {
            place = place.start + digit..place.start + digit + 1;
        }
        let new = match random.random_range(0..4) {
            0 => Vec::new(),
            1 => text[source].to_vec(),
            _ => pieces.choose(random).unwrap().chars().collect(),
        };
        text.splice(place, new);
    }
    text.into_iter().collect()
}

/// Checks that `read` returns for each mutant, and that some mutants are accepted and some refused.
fn survives<T, E>(seeds: &[impl AsRef<str>], read: impl Fn(&str) -> Result<T, E>) {
    let count = std::env::var("POREPINN_MUTATIONS").map_or(500, |count| count.parse().unwrap());
    let (mut random, mut accepted, mut panics) = (Xoshiro256PlusPlus::seed_from_u64(count), 0, Vec::new());
    for _ in 0..count {
        let mutant = mutate(seeds.choose(&mut random).unwrap().as_ref(), &mut random);
        match catch_unwind(AssertUnwindSafe(|| read(&mutant).is_ok())) {
            Ok(is_ok) => accepted += u64::from(is_ok),
            Err(_) => panics.push(mutant),
        }
    }
    assert!(panics.is_empty(), "{panics:#?}");
    assert!(0 < accepted && accepted < count, "{accepted} of {count} were accepted");
}

#[test]
fn expressions() {
    let problem = Job::parse("bar", BAR).unwrap().prepare().unwrap().problem;
    let seeds = ["dt(p) - c*dzz(p)", "-p^2/(1 + exp(-z/length))", "div(c*grad(p)) + 1.5e-3*dot(grad(p), grad(p))"];
    survives(&seeds, |text| problem.derived(text));
}

#[test]
fn units() {
    let seeds = ["2.5 m2/yr", "4e-3 /kPa", "50 mD", "9.8 kN/m³", "1 kg/(m·s^2)", "3 m s-1"];
    survives(&seeds, |text| parse_measure(text).map(|(_, unit)| unit.map(|unit| unit.dimension().to_string())));
}

#[test]
fn tables_and_headers() {
    let problem = Job::parse("bar", BAR).unwrap().prepare().unwrap().problem;
    let source = Source { start: Some("2024-03-31 14:05".into()), ..Source::default() };
    let seeds = [
        "z (m),time [min],p_kPa,sigma\n1,30,60,0.2\n0.5,90,25,\n",
        "Site 4\ndepth;date;time;p\nm;;;kPa\n0,5;31/03/2024;14:35;60\n1;31/03/2024;15:00;\"25,5\"\n",
        "# z t p\n1 0.5 60\n1 1.5 25\n",
    ];
    survives(&seeds, |text| {
        let table = Table::parse("table", text.as_bytes(), &Options::default())?;
        Points::read(&table, &source, &problem).map(drop).or(Record::read(&table, &source, &problem, false).map(drop))
    });
}

#[test]
fn case_files() {
    let example = |name| std::fs::read_to_string(Path::new(ROOT).join(format!("examples/{name}.ron"))).unwrap();
    let seeds = [&["pentagon", "suction", "permeability", "kovasznay"].map(example)[..], &[BAR.into()]].concat();
    survives(&seeds, |text| Job::parse("case", text)?.prepare());
}

#[test]
fn changes() {
    let job = Job::open("large-strain-soil").unwrap();
    let seeds = ["k=2e-9 m/s", "thickness=5 m", "hidden=2x8", "points=100", "duration=3 yr", "options=(top: Drained)"];
    survives(&seeds, |text| {
        let (name, value) = text.split_once('=').ok_or(Error::input("no value"))?;
        job.clone().set(name, value)?.prepare()
    });
}
