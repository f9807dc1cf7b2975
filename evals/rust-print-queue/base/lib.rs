mod class;
mod queue;

pub use class::Class;
pub use queue::Queue;
