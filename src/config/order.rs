//! Orders outputs and jobs by what they depend on.

use crate::text::problem::{Place, Problem};

/// Takes each item's name, place and dependencies, and returns their indexes with dependencies first.
pub fn dependencies_first<'a>(
    kind: &str,
    items: impl Iterator<Item = (&'a str, &'a Place, Vec<usize>)>,
) -> Result<Vec<usize>, Problem> {
    let items: Vec<_> = items.collect();
    let mut waiting: Vec<usize> = items
        .iter()
        .map(|(.., dependencies)| dependencies.len())
        .collect();
    let mut dependants = vec![Vec::new(); items.len()];
    for (index, (.., dependencies)) in items.iter().enumerate() {
        dependencies
            .iter()
            .for_each(|&dependency| dependants[dependency].push(index));
    }
    let mut order: Vec<usize> = (0..items.len())
        .filter(|&index| waiting[index] == 0)
        .collect();
    let mut done = 0;
    while let Some(&next) = order.get(done) {
        for &dependant in &dependants[next] {
            waiting[dependant] -= 1;
            order.extend((waiting[dependant] == 0).then_some(dependant));
        }
        done += 1;
    }
    let Some(mut stuck) = waiting.iter().position(|&count| count > 0) else {
        return Ok(order);
    };

    // Whatever still waits does so for another that waits, so following them comes round.
    let mut trail = indexmap::IndexSet::new();
    while trail.insert(stuck) {
        stuck = items[stuck]
            .2
            .iter()
            .copied()
            .find(|&dependency| waiting[dependency] > 0)
            .unwrap_or(stuck);
    }
    let cycle = trail
        .iter()
        .skip_while(|&&index| index != stuck)
        .chain([&stuck]);
    let cycle: Vec<&str> = cycle.map(|&index| items[index].0).collect();
    let problem = items[stuck]
        .1
        .problem(format!("these {kind} form a cycle: {}", cycle.join(" -> ")));
    Err(problem.help("remove one of the links"))
}
