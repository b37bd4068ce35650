use shapebound::prelude::*;

fn main() {
    let (row, matrix) = (&mut tensor![1.0, 2.0], &mut tensor![[1.0, 2.0], [3.0, 4.0]]);
    fuse_mut!(mut row, matrix => *row += matrix); // fix: fuse_mut!(row, mut matrix => *matrix += row);
}
