//! Turns the tables of axes and of result columns into `Row` and a `Column` for each.

/// How a field of `Row` is read.
macro_rules! content {
    (Name, $field:ident) => {
        Content::Name(|row| &row.$field)
    };
    ($kind:ident, $field:ident) => {
        Content::$kind(|row| row.$field.into())
    };
}
pub(super) use content;

macro_rules! declare_columns {
    (
        axes { $(
            $(#[$axis_doc:meta])*
            $variant:ident, $axis_column:ident, $axis_field:ident = $axis_name:literal {
                value: $value:ty = $default:expr,
                parse: $parse:expr,
                cell: $axis_kind:ident($cell:ty) = $to_cell:expr,
                if_absent: $if_absent:expr,
                description: $description:expr,
            }
        )+ }
        saved { $(
            $(#[$doc:meta])*
            $field:ident: $type:ty
            $(=> $column:ident = $kind:ident($label:literal) $(.$option:ident($argument:expr))*)?;
        )+ }
        derived { $($derived:ident = $derivation:expr;)+ }
    ) => {
        /// One configuration and what was measured for it: a line of `results.csv`.
        ///
        /// Fields are named as the columns are. What was not measured is `None` or empty, never 0.
        #[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default)]
        #[non_exhaustive]
        pub struct Row {
            $(
                $(#[$axis_doc])*
                #[serde(rename = $axis_name, with = "super::table::guarded")]
                pub $axis_field: $cell,
            )+
            $(
                $(#[$doc])*
                #[serde(with = "super::table::guarded")]
                pub $field: $type,
            )+
        }

        impl Row {
            /// Writes the cell that an axis has in a row of these values.
            pub(super) fn set_axis(&mut self, axis: Axis, values: &Configuration) {
                match axis { $(Axis::$variant => {
                    const TO_CELL: fn(&Configuration) -> $cell = $to_cell;
                    self.$axis_field = TO_CELL(values);
                })+ }
            }

            /// Writes what a folder means by having no column for an axis.
            pub(super) fn set_absent_axis(&mut self, axis: Axis) {
                match axis { $(Axis::$variant => {
                    const IF_ABSENT: fn(&Row) -> $cell = $if_absent;
                    self.$axis_field = IF_ABSENT(self);
                })+ }
            }
        }

        $(pub const $axis_column: Column = Column::of_axis(
            Axis::$variant,
            $axis_name,
            super::declare::content!($axis_kind, $axis_field),
        );)+
        $($(pub const $column: Column =
            Column::new(stringify!($field), $label, super::declare::content!($kind, $field))
                $(.$option($argument))*;
        )?)+
        $(pub const $derived: Column = $derivation;)+

        /// Every column that can be named: the axes, the saved results, and the derived ones.
        pub const COLUMNS: &[Column] = &[$($axis_column,)+ $($($column,)?)+ $($derived,)+];
    };
}
pub(super) use declare_columns;
