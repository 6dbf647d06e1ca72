//! What the command line and the action both run, once each has read its own arguments.

pub mod check;
pub mod gate;
pub mod plan;
pub mod results;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Green,
    Red,
}

impl Exit {
    pub fn green_if(is_green: bool) -> Self {
        if is_green { Self::Green } else { Self::Red }
    }
}
