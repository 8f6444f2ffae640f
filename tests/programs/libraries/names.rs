// A method of a trait, and a closure inside the standard library's loop.
mod mesh {
    pub trait Advance {
        fn advance(&mut self);
    }

    pub struct Cells<T>(pub Vec<T>);

    impl Advance for Cells<f64> {
        #[inline(never)]
        fn advance(&mut self) {
            for i in 1..self.0.len() {
                self.0[i] = 1.0 / (2.0 + self.0[i - 1]);
            }
        }
    }

    #[inline(never)]
    pub fn size(cells: &Cells<f64>) -> f64 {
        cells.0.iter().fold(1.0, |sum, x| (sum + x).sqrt()) // FOLD
    }
}

fn main() {
    let mut cells = mesh::Cells(vec![1.0; 10000]);
    let mut sum = 0.0;
    for _ in 0..3000 {
        mesh::Advance::advance(&mut cells);
        sum += mesh::size(&cells);
    }
    println!("{}", sum);
}
