//! What `coact run --dry-run` prints.

use std::collections::{BTreeMap, BTreeSet};

use coact_base::words::counted;
use coact_container::{Download, Size};
use coact_env::Outlook;
use coact_env::site::ResetPolicy;
use coact_model::{ModelConfig, REASONING_TOKENS};
use indicatif::HumanCount;

use crate::runner::{Estimate, RunPlan};
use crate::stats::detectable_in_advance;
use crate::stats::gate::MAX_TRIALS;
use crate::store::TaskLabel;

pub(super) fn describe(plan: &RunPlan, outlooks: &[Outlook], estimates: &[Estimate], is_gate: bool) -> String {
    let settings = &plan.config.run;
    let agents: Vec<&str> = plan.agents.iter().map(|agent| agent.name.as_str()).collect();
    let writers = plan.tasks.iter().filter(|task| task.writes()).count();
    let resets = plan.resets();
    let by_site: String = resets.iter().map(|(site, count)| format!(", {site} {count}")).collect();
    let mut lines = vec![
        format!("episodes: {}", plan.episode_count()),
        format!("tasks: {}, of which {writers} change a site", plan.tasks.len()),
        format!("agents: {}", agents.join(", ")),
        format!("trials: {}", settings.trials),
        match settings.reset {
            ResetPolicy::Never => "resets: none".to_owned(),
            policy => format!("resets: {} (per {policy}{by_site})", resets.values().sum::<usize>()),
        },
    ];
    let own_sites = Vec::from_iter(plan.env.sites.unshared(&plan.tasks).into_keys());
    lines.extend((!own_sites.is_empty()).then(|| format!("fresh for each episode: {}", own_sites.join(", "))));
    lines.extend(containers(outlooks));
    lines.extend(costs(estimates));
    if plan.models().chain(&plan.judge).any(ModelConfig::leaves_room) {
        lines.push(format!("reasoning: not counted above; a model that reasons gets {REASONING_TOKENS} tokens a reply or more, unless max_tokens is set"));
    }
    match is_gate {
        true => lines.push(format!("against: a lost task is played again, up to {MAX_TRIALS} times in all")),
        false => lines.extend(power(plan)),
    }
    lines.join("\n") + "\n"
}

fn containers(outlooks: &[Outlook]) -> Vec<String> {
    let mut lines = Vec::new();
    for Outlook { site, images, lacking, measures, copies_at_once, copies, .. } in outlooks {
        let images = images.iter().map(|(name, size)| size.map_or(name.clone(), |size| format!("{name} ({size})")));
        let memory = measures
            .memory
            .map_or("memory unknown until it has run".to_owned(), |size| format!("about {size} of memory each"));
        let boot = measures.boot_seconds.map(|seconds| format!(", ready in {seconds:.0} s")).unwrap_or_default();
        lines.push(format!("site {site}: {}", Vec::from_iter(images).join(", ")));
        lines.push(format!("  copies: up to {copies}, {copies_at_once} at once; {memory}{boot}"));
        lines.extend(lacking.iter().map(|download| format!("  to download: {download}")));
    }
    if outlooks.is_empty() {
        return lines;
    }
    let total = |sizes: Vec<Option<Size>>, what: &str| match (
        sizes.iter().flatten().copied().sum::<Size>(),
        sizes.iter().filter(|size| size.is_none()).count(),
    ) {
        (Size(0), 0) => "none".to_owned(),
        (Size(0), _) => "unknown".to_owned(),
        (sum, 0) => format!("about {sum}"),
        (sum, unknown) => format!("about {sum}, and that of {}", counted(unknown, what)),
    };
    let disk = outlooks.iter().flat_map(|outlook| &outlook.lacking).map(Download::disk);
    let memory =
        outlooks.iter().map(|site| Some(Size(site.measures.memory?.0.saturating_mul(site.copies_at_once as u64))));
    lines.push(format!("further disk: {}", total(disk.collect(), "more image")));
    lines.push(format!(
        "memory of the sites: {}; spares start only where they fit",
        total(memory.collect(), "more site")
    ));
    let obstacles =
        BTreeSet::from_iter(outlooks.iter().filter_map(|outlook| outlook.obstacle.as_ref()).map(ToString::to_string));
    lines.extend(obstacles.iter().map(|obstacle| format!("it cannot run yet: {obstacle}")));
    lines
}

fn costs(estimates: &[Estimate]) -> Vec<String> {
    let line = |Estimate { subject, calls, basis, .. }: &Estimate| match calls {
        Some((calls, usage)) => {
            let [calls, read, written] = [*calls, usage.prompt_tokens, usage.completion_tokens].map(rounded);
            format!("{subject}: about {calls} calls, {read} prompt tokens and {written} completion tokens ({basis})")
        }
        None => format!("{subject}: unknown; {basis}"),
    };
    let total = match estimates.iter().map(|estimate| estimate.cost).sum::<Option<f64>>() {
        _ if estimates.is_empty() => "none, as no model is called".to_owned(),
        Some(total) if total < 0.01 => "below $0.01".to_owned(),
        Some(total) => format!("about ${total:.2}"),
        None if estimates.iter().any(|estimate| estimate.calls.is_none()) => "unknown".to_owned(),
        None => "unknown; set input_price and output_price under [model] and any [judge]".to_owned(),
    };
    estimates.iter().map(line).chain([format!("cost: {total}")]).collect()
}

/// To two digits, as no estimate is better.
fn rounded(count: u64) -> HumanCount {
    let unit = 10_u64.pow(count.checked_ilog10().unwrap_or(0).saturating_sub(1));
    HumanCount(count.saturating_add(unit / 2) / unit * unit)
}

fn power(plan: &RunPlan) -> [String; 2] {
    let (labels, mut sizes) = (Vec::from_iter(plan.tasks.iter().map(TaskLabel::of)), BTreeMap::new());
    labels.iter().for_each(|task| *sizes.entry(task.template()).or_insert(0) += 1);
    let sizes: Vec<usize> = sizes.into_values().collect();
    let (tasks, templates) = (plan.tasks.len() as f64, sizes.len());
    let detectable = match detectable_in_advance(&sizes, 1.0) {
        Some(difference) => format!("a difference of about {:.0} points between two agents", 100.0 * difference),
        None => "no difference between two agents".to_owned(),
    };
    let needed = [20, 10, 5].into_iter().filter_map(|points| {
        let suffices = |count: &u32| {
            detectable_in_advance(&sizes, f64::from(*count) / tasks)
                .is_some_and(|least| 100.0 * least <= f64::from(points))
        };
        Some(format!("{} for {points} points", HumanCount((10..1_000_000).step_by(10).find(suffices)?.into())))
    });
    [
        format!("detectable: {detectable} (templates: {templates})"),
        format!("tasks needed: about {}", Vec::from_iter(needed).join(", ")),
    ]
}
