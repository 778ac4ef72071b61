//! The time to an accurate answer, for porepinn and for other libraries, in turn on the same cores.

mod python;

use porepinn::report::{Axis, Series, Style};
use serde_json::{Value, json};

use crate::examples::{example, scored};
use crate::harness::statistics::median;
use crate::harness::workspace::read;
use crate::harness::{Findings, Request, Result, Runner, Seeds, number, seeds, select};
use crate::kernels::published_step;
use python::{JINNS, PEERS, Peer, Python};

const METHOD: &str = "All run in f64 on all cores. The error is the worst field's: its RMS on the unseen part for dual \
    porosity, and else its relative L2. Our clock includes sampling, set-up and every search over settings; a peer's \
    leaves out import and compilation, and its settings are chosen beforehand. Neither includes scoring. A run that \
    never arrives counts as its whole budget, and the ratio is then a lower bound.";

/// Each case, the error to reach, and how many times sooner than the fastest peer.
const RACES: [(&str, f64, f64); 4] =
    [("large-strain", 1e-5, 20.0), ("dual-porosity", 1e-5, 50.0), ("burgers", 1e-4, 5.0), ("kovasznay", 1e-4, 5.0)];

#[derive(clap::Args)]
pub struct Options {
    /// Of large-strain, dual-porosity, burgers and kovasznay [default: all]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    cases: Vec<String>,
    /// Of jinns, scimba and deepxde, each with its default recipe or as in jinns:ssbroyden
    #[arg(long, value_name = "NAME[:RECIPE],...", value_delimiter = ',', default_value = "jinns")]
    peers: Vec<String>,
    /// The seeds, with both ends included
    #[arg(long, value_name = "A..B", default_value = "0..2", value_parser = seeds)]
    seeds: Seeds,
    /// The seconds of training that each run may take
    #[arg(long, value_name = "BUDGET", default_value_t = 120, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
}

/// A peer that is ready to run, and the recipe that was asked of it.
struct Entrant<'a> {
    peer: &'a Peer,
    recipe: Option<&'a str>,
    python: Python,
}

/// Errors against seconds.
type Curve = Vec<(f64, f64)>;

impl<'a> Entrant<'a> {
    fn prepare(text: &'a str) -> Result<Self> {
        let (name, recipe) = text.split_once(':').map_or((text, None), |(name, recipe)| (name, Some(recipe)));
        let peer = select(PEERS.iter().collect(), &[name.into()], |peer| peer.name)?[0];
        Ok(Self { peer, recipe, python: Python::install(peer)? })
    }

    /// The recipe for a case, if the peer's script has that case.
    fn recipe(&self, case: &str) -> Option<&'a str> {
        self.peer.recipes.iter().find(|entry| entry.0 == case).map(|entry| self.recipe.unwrap_or(entry.1))
    }

    fn race(&self, runner: &Runner, arguments: &str) -> Result<Curve> {
        let arguments: Vec<_> = arguments.split(' ').map(String::from).collect();
        let printed = read(&self.python.cached(runner, &format!("{}_peer.py", self.peer.name), &arguments)?)?;
        let rows = printed.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        Ok(rows.map(|row| (number(&row["seconds"]), number(&row["error"]))).collect())
    }
}

fn our_request(runner: &Runner, case: &str, python: &Python) -> Result<Request> {
    Ok(match case {
        "dual-porosity" => Request::built_in("dual-porosity-uc"),
        "burgers" => Request::case(case, &scored(case, &python.cached(runner, "burgers_table.py", &[])?)?),
        "kovasznay" => Request::case(case, &example(case)?),
        _ => Request::built_in(case),
    })
}

/// Tabulates and draws a race whose first runner is porepinn, and returns how many times sooner it arrived.
fn score(findings: &mut Findings, case: &str, target: f64, budget: f64, runners: &[(String, Vec<Curve>)]) -> f64 {
    let arrival = |curve: &Curve| curve.iter().find(|point| point.1 <= target).map(|point| point.0);
    let times =
        |curves: &[Curve]| -> Vec<_> { curves.iter().map(|own| arrival(own).filter(|&at| at <= budget)).collect() };
    let ours = median(times(&runners[0].1).into_iter().map(|time| time.unwrap_or(f64::INFINITY)));
    let (mut ratios, mut series) = (Vec::new(), Vec::new());
    for (name, curves) in runners {
        let times = times(curves);
        let (seconds, late) = (
            median(times.iter().map(|time| time.unwrap_or(budget))),
            times.iter().filter(|time| time.is_none()).count(),
        );
        let least = |curve: &Curve| curve.iter().map(|point| point.1).fold(f64::NAN, f64::min);
        let row = json!({
            "case": case, "library": name, "target": target, "median seconds": seconds, "over ours": seconds / ours,
            "never arrived": (late > 0).then(|| format!("{late} of {}, counted as {budget} s", times.len())),
            "median least error": median(curves.iter().map(least)),
        });
        findings.row("Time to the target", row);
        ratios.push(seconds / ours);
        series.extend(curves.iter().map(|curve| Series::new(name, Style::Line, curve.clone())));
    }
    let first =
        series.iter().flat_map(|own| &own.points).map(|point| point.0).filter(|&at| at > 1e-3).fold(budget, f64::min);
    series.iter_mut().for_each(|own| own.points.retain(|point| point.0 >= first));
    series.push(Series::new("", Style::Dashed, [(first, target), (budget, target)]));
    findings.chart(&format!("{case}: error against time"), Axis::log("seconds"), Axis::log("error"), series);
    ratios.into_iter().skip(1).fold(f64::NAN, f64::min)
}

fn equal_work(findings: &mut Findings) -> Result {
    let printed = Python::install(&JINNS)?.run("jax_step.py", &[])?;
    let theirs: f64 = printed.split_whitespace().next().unwrap_or_default().parse()?;
    let ours = 1e3 * published_step(rayon::current_num_threads())?;
    findings.row("One Adam step of the published consolidation set-up (ms)", json!({"porepinn": ours, "JAX": theirs}));
    findings.at_least("an Adam step: times faster than hand-tuned JAX", theirs / ours, 4.0);
    Ok(())
}

pub fn run(runner: &Runner, options: &Options) -> Result {
    let (races, budget) = (select(RACES.into(), &options.cases, |race| race.0)?, options.seconds);
    let entrants: Vec<_> = options.peers.iter().map(|text| Entrant::prepare(text)).collect::<Result<_>>()?;
    let mut findings = Findings::new("Against the peers", METHOD);
    for (case, target, sooner) in races {
        let able: Vec<_> = entrants.iter().filter_map(|entrant| Some((entrant, entrant.recipe(case)?))).collect();
        let Some((first, _)) = able.first() else {
            findings.say(format!("`{case}` is skipped: none of these peers has a script for it."));
            continue;
        };
        let request = our_request(runner, case, &first.python)?.option("time-limit", budget);
        let names = able.iter().map(|(entrant, recipe)| format!("{}, {recipe}", entrant.peer.name));
        let mut runners: Vec<_> = ["porepinn".into()].into_iter().chain(names).map(|name| (name, Vec::new())).collect();
        for seed in options.seeds.clone() {
            runners[0].1.push(runner.run(&request.clone().option("seed", seed))?.curve("seconds", "error"));
            for ((entrant, recipe), (_, curves)) in able.iter().zip(&mut runners[1..]) {
                let arguments = format!("{case} --recipe={recipe} --seconds={budget} --seed={seed} --target={target}");
                curves.push(entrant.race(runner, &arguments)?);
            }
        }
        let ratio = score(&mut findings, case, target, budget.into(), &runners);
        findings.at_least(format!("{case}: times sooner than the fastest peer"), ratio, sooner);
    }
    equal_work(&mut findings)?;
    findings.publish(&runner.folder)
}
