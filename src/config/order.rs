//! Orders outputs and jobs by what they depend on.

use indexmap::IndexSet;

use crate::text::problem::{Place, Problem};

pub struct Item<'a, Id> {
    pub name: &'a str,
    pub place: &'a Place,
    pub dependencies: Vec<Id>,
}

/// The items' indexes, each after those that it depends on. `kind` names them in the error for a cycle.
pub fn dependencies_first<Id>(kind: &str, items: &[Item<Id>]) -> Result<Vec<Id>, Problem>
where
    Id: Copy + From<usize> + Into<usize>,
{
    let mut waiting: Vec<usize> = items.iter().map(|item| item.dependencies.len()).collect();
    let mut dependants = vec![Vec::new(); items.len()];
    for (index, item) in items.iter().enumerate() {
        for &dependency in &item.dependencies {
            dependants[dependency.into()].push(index);
        }
    }

    let mut order: Vec<usize> = (0..items.len())
        .filter(|&index| waiting[index] == 0)
        .collect();
    let mut done = 0;
    while let Some(&next) = order.get(done) {
        for &dependant in &dependants[next] {
            waiting[dependant] -= 1;
            if waiting[dependant] == 0 {
                order.push(dependant);
            }
        }
        done += 1;
    }
    let Some(mut stuck) = waiting.iter().position(|&count| count > 0) else {
        return Ok(order.into_iter().map(Id::from).collect());
    };

    // Whatever still waits does so for another that waits, so following them comes round.
    let mut trail = IndexSet::new();
    while trail.insert(stuck) {
        let mut dependencies = items[stuck].dependencies.iter().map(|&id| id.into());
        stuck = dependencies
            .find(|&index| waiting[index] > 0)
            .unwrap_or(stuck);
    }
    let cycle = trail
        .iter()
        .skip_while(|&&index| index != stuck)
        .chain([&stuck]);
    let names: Vec<&str> = cycle.map(|&index| items[index].name).collect();
    let message = format!("these {kind} form a cycle: {}", names.join(" -> "));
    Err(items[stuck]
        .place
        .problem(message)
        .help("remove one of the links"))
}
