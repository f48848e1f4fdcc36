//! What `coact run --dry-run` prints.

use std::collections::BTreeSet;

use coact_base::words::counted;
use coact_container::{Download, Size};
use coact_env::Outlook;
use coact_env::site::ResetPolicy;
use coact_model::{ModelConfig, REASONING_TOKENS};
use indicatif::HumanCount;

use crate::runner::{RunPlan, shuffled_templates};
use crate::stats::{detectable_in_advance, templates_to_pass};

/// `margin` is that of `--against`.
pub(super) fn describe(plan: &RunPlan, outlooks: &[Outlook], margin: Option<f64>) -> String {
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
    let judging = plan.judge.as_ref().map(|judge| ("judge", plan.judge_bound(judge)));
    let mut total = Some(0.0);
    for (role, bound) in [("model", plan.agents_bound())].into_iter().chain(judging) {
        let [calls, read, written] =
            [bound.calls, bound.usage.prompt_tokens, bound.usage.completion_tokens].map(HumanCount);
        lines.push(format!("{role}: at most {calls} calls, {read} prompt tokens and {written} completion tokens"));
        total = total.zip(bound.cost).map(|(total, cost)| total + cost);
    }
    lines.push(match total {
        Some(total) => format!("cost: at most ${total:.2}, if every episode spends every budget in full"),
        None => "cost: unknown; set input_price and output_price under [model] and any [judge]".to_owned(),
    });
    if plan.models().chain(&plan.judge).any(ModelConfig::leaves_room) {
        lines.push(format!("reasoning: not counted above; a model that reasons gets {REASONING_TOKENS} tokens a reply or more, unless max_tokens is set"));
    }
    lines.extend(power(plan, margin));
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

fn power(plan: &RunPlan, margin: Option<f64>) -> Vec<String> {
    let sizes: Vec<usize> = shuffled_templates(&plan.tasks, 0).iter().map(Vec::len).collect();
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
    let largest = sizes.iter().copied().max().unwrap_or(1);
    let to_pass = margin.and_then(|margin| templates_to_pass(margin / 100.0, tasks / templates as f64, largest));
    let mut lines = vec![
        format!("detectable: {detectable} (templates: {templates})"),
        format!("tasks needed: about {}", Vec::from_iter(needed).join(", ")),
    ];
    lines
        .extend(to_pass.map(|count| format!("against: even an unchanged agent needs about {count} templates to pass")));
    lines
}
