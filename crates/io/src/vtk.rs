//! VTK's XML formats: an unstructured grid (`.vtu`), and a series of them in time (`.pvd`).

use std::io::{self, Write};

use quick_xml::escape::escape;

/// Points in space, and the cells that join them.
pub struct Mesh {
    points: Vec<[f64; 3]>,
    /// VTK's number for the kind of cell, and its count of corners.
    kind: (u8, usize),
    corners: Vec<usize>,
}

impl Mesh {
    /// Points that stand alone.
    pub fn scattered(points: Vec<[f64; 3]>) -> Self {
        Self { corners: (0..points.len()).collect(), points, kind: (1, 1) }
    }

    /// A grid with these `sides`, the first axis changing fastest, with the cells whose corners are
    /// all `inside`.
    pub fn grid(points: Vec<[f64; 3]>, sides: &[usize], inside: impl Fn(usize) -> bool) -> Self {
        let kind = [(1, 1), (3, 2), (9, 4), (12, 8)][sides.len()];
        let stride = |axis: usize| sides.iter().take(axis).product::<usize>();
        let (x, y, z) = (stride(0), stride(1), stride(2));
        let offsets = &[0, x, x + y, y, z, x + z, x + y + z, y + z][..kind.1];
        let starts = |&point: &usize| (0..sides.len()).all(|axis| point / stride(axis) % sides[axis] + 1 < sides[axis]);
        let cells =
            (0..points.len()).filter(starts).filter(|point| offsets.iter().all(|offset| inside(point + offset)));
        let corners = cells.flat_map(|point| offsets.iter().map(move |offset| point + offset)).collect();
        Self { points, kind, corners }
    }

    /// Writes a `.vtu` file with these values at the points.
    pub fn write(&self, fields: &[(&str, &[f64])], out: &mut dyn Write) -> io::Result<()> {
        let cells = self.corners.len() / self.kind.1;
        writeln!(out, r#"<VTKFile type="UnstructuredGrid" version="1.0"><UnstructuredGrid>"#)?;
        writeln!(out, r#"<Piece NumberOfPoints="{}" NumberOfCells="{cells}"><Points>"#, self.points.len())?;
        array(out, r#"type="Float64" NumberOfComponents="3""#, self.points.as_flattened())?;
        writeln!(out, "</Points><Cells>")?;
        array(out, r#"type="Int64" Name="connectivity""#, &self.corners)?;
        array(out, r#"type="Int64" Name="offsets""#, (1..=cells).map(|cell| cell * self.kind.1))?;
        array(out, r#"type="UInt8" Name="types""#, (0..cells).map(|_| self.kind.0))?;
        writeln!(out, "</Cells><PointData>")?;
        for &(name, values) in fields {
            array(out, &format!(r#"type="Float64" Name="{}""#, escape(name)), values)?;
        }
        writeln!(out, "</PointData></Piece></UnstructuredGrid></VTKFile>")
    }
}

fn array(
    out: &mut dyn Write,
    attributes: &str,
    values: impl IntoIterator<Item = impl std::fmt::Debug>,
) -> io::Result<()> {
    writeln!(out, r#"<DataArray {attributes} format="ascii">"#)?;
    values.into_iter().try_for_each(|value| write!(out, "{value:?} "))?;
    writeln!(out, "\n</DataArray>")
}

/// Writes a `.pvd` file that lists each time with its `.vtu` file.
pub fn vtk_series(steps: &[(f64, String)], out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, r#"<VTKFile type="Collection" version="1.0"><Collection>"#)?;
    for (time, file) in steps {
        writeln!(out, r#"<DataSet timestep="{time:?}" file="{}"/>"#, escape(file.as_str()))?;
    }
    writeln!(out, "</Collection></VTKFile>")
}
