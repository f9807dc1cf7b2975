use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::Class;

#[derive(Default)]
pub struct Queue {
    waiting: BinaryHeap<(Class, Reverse<u64>, String)>,
    submitted: u64,
}

impl Queue {
    pub fn submit(&mut self, class: Class, document: String) {
        self.submitted += 1;
        self.waiting.push((class, Reverse(self.submitted), document));
    }

    pub fn next_document(&mut self) -> Option<String> {
        self.waiting.pop().map(|(_, _, document)| document)
    }
}
