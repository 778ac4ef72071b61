//! The order of elimination: a binary tree over the elements, found from their sizes alone.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The depth at which a subtree counts twice.
const DEPTH: usize = 24;

/// The shape of a dense block of rows.
#[derive(Clone, Debug, Default)]
pub struct Element {
    /// Its rows, besides the ridge.
    pub rows: usize,
    /// The number of unknowns that only it has.
    pub own: usize,
    /// The links that it has, in the order of its other columns.
    pub links: Vec<usize>,
}

pub(super) struct Node {
    /// None for a leaf, whose number is its element's.
    pub children: Option<[usize; 2]>,
    /// The links that end here, then those that go on, in their order of elimination.
    pub links: Vec<usize>,
    pub eliminated: usize,
    pub columns: usize,
    pub rows: usize,
}

impl Node {
    /// The rows of the triangle that it hands to its parent.
    pub fn passed(&self) -> usize {
        self.rows.min(self.columns) - self.eliminated
    }
}

/// The fronts of a problem whose elements are tied by links: runs of unknowns that two of them share.
pub struct Tree {
    pub(super) elements: Vec<Element>,
    /// The number of unknowns in each link.
    pub(super) widths: Vec<usize>,
    /// The leaves first and the root last.
    pub(super) nodes: Vec<Node>,
}

impl Tree {
    /// Always merges the two neighbours that leave the fewest shared unknowns. That comes close to
    /// nested dissection on a grid, and follows any grading. A deep subtree counts as larger, or a chain
    /// would be taken from one end.
    pub fn new(elements: Vec<Element>, widths: Vec<usize>) -> Self {
        let mut open: Vec<Vec<usize>> = elements.iter().map(|element| element.links.clone()).collect();
        let mut ends = vec![Vec::new(); widths.len()];
        open.iter().enumerate().for_each(|(node, links)| links.iter().for_each(|&link| ends[link].push(node)));
        let total = |links: &[usize]| links.iter().map(|&link| widths[link]).sum::<usize>();
        let mut sizes: Vec<_> = open.iter().map(|links| total(links)).collect();
        let (mut queue, mut depths) = (BinaryHeap::new(), vec![DEPTH; sizes.len()]);
        let offer = |queue: &mut BinaryHeap<_>,
                     node: usize,
                     links: &[usize],
                     ends: &[Vec<usize>],
                     sizes: &[usize],
                     depths: &[usize]| {
            let mut shared: Vec<_> =
                links.iter().map(|&link| (ends[link][0] + ends[link][1] - node, widths[link])).collect();
            shared.sort_unstable();
            for run in shared.chunk_by(|a, b| a.0 == b.0) {
                let (other, common) = (run[0].0, run.iter().map(|link| link.1).sum::<usize>());
                queue.push(Reverse((
                    (sizes[node] + sizes[other] - 2 * common + 1) * depths[node].max(depths[other]),
                    node.max(other),
                    node.min(other),
                )));
            }
        };
        (0..open.len()).for_each(|node| offer(&mut queue, node, &open[node], &ends, &sizes, &depths));

        let (leaves, mut children) = (elements.len(), Vec::new());
        let (mut merged, mut last) = (vec![false; leaves], vec![0; widths.len()]);
        while children.len() + 1 < leaves {
            let mut roots = (0..merged.len()).filter(|&node| !merged[node]);
            let neighbours = std::iter::from_fn(|| queue.pop()).find(|Reverse((_, a, b))| !merged[*a] && !merged[*b]);
            let pair = neighbours.map(|Reverse((_, a, b))| (b, a)).or_else(|| roots.next().zip(roots.next()));
            let (pair, node) = (<[usize; 2]>::from(pair.expect("two roots are left")), merged.len());
            let mut links = [&open[pair[0]][..], &open[pair[1]]].concat();
            for &link in &links {
                ends[link].iter_mut().filter(|end| pair.contains(end)).for_each(|end| *end = node);
                last[link] = node;
            }
            links.retain(|&link| ends[link][0] != ends[link][1]);
            pair.iter().for_each(|&child| merged[child] = true);
            merged.push(false);
            sizes.push(total(&links));
            depths.push(1 + depths[pair[0]].max(depths[pair[1]]));
            offer(&mut queue, node, &links, &ends, &sizes, &depths);
            open.push(links);
            children.push(pair);
        }

        let mut nodes: Vec<Node> = Vec::new();
        for index in 0..open.len() {
            let children = index.checked_sub(leaves).map(|inner| children[inner]);
            let mut links = children.map_or_else(|| open[index].clone(), |[a, b]| [&open[a][..], &open[b]].concat());
            links.sort_unstable_by_key(|&link| (last[link], link));
            links.dedup();
            let (own, rows) = match children {
                Some([a, b]) => (0, nodes[a].passed() + nodes[b].passed()),
                None => (elements[index].own, elements[index].rows + elements[index].own),
            };
            let columns = own + total(&links);
            let eliminated = columns - sizes[index];
            nodes.push(Node { children, links, eliminated, columns, rows: rows.max(eliminated) });
        }
        Self { elements, widths, nodes }
    }

    /// The entries of each front's reflectors, which lie between its diagonal and its staircase.
    fn bands(&self) -> impl Iterator<Item = (&Node, f64)> {
        self.nodes.iter().map(|node| {
            let (rows, pivots) = (node.rows as f64, node.rows.min(node.columns) as f64);
            (node, pivots * if node.children.is_some() { (rows - pivots) / 1.5 + 32.0 } else { rows - pivots * 0.7 })
        })
    }

    /// About the operations that the factorisation takes.
    pub fn flops(&self) -> f64 {
        self.bands().map(|(node, band)| 2.0 * band * node.columns as f64).sum()
    }

    /// About the most bytes that the factorisation holds.
    pub fn bytes(&self) -> f64 {
        let kept: f64 = self.bands().map(|(node, band)| band + (node.eliminated * node.columns) as f64).sum();
        let largest = self.nodes.iter().map(|node| node.rows * node.columns).max().unwrap_or(0);
        8.0 * (kept + 3.0 * largest as f64)
    }

    /// Where the columns of `links` stand in a node's front.
    pub(super) fn positions(&self, node: usize, links: &[usize]) -> Vec<usize> {
        let Node { links: all, columns, .. } = &self.nodes[node];
        let mut end = *columns;
        let start = |&link: &usize| {
            end -= self.widths[link];
            (link, end)
        };
        let mut starts: Vec<_> = all.iter().rev().map(start).collect();
        starts.sort_unstable();
        let run = |&link: &usize| {
            let start = starts[starts.partition_point(|entry| entry.0 < link)].1;
            start..start + self.widths[link]
        };
        links.iter().flat_map(run).collect()
    }

    /// The links that a node hands to its parent.
    pub(super) fn passed_links(&self, node: usize) -> &[usize] {
        let Node { links, eliminated, columns, .. } = &self.nodes[node];
        let mut total = 0;
        let goes_on = |&&link: &&usize| {
            total += self.widths[link];
            total <= columns - eliminated
        };
        &links[links.len() - links.iter().rev().take_while(goes_on).count()..]
    }
}
