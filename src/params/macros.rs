//! The macros that declare parameters: `params!` for tables, and `choice!` for one of a few words.

/// Declares tables of parameters. Each key has a doc comment, which is the description that users see, then a type, a
/// default and any rules, such as a unit or a range.
///
/// The rules are the methods of [`Field`](crate::params::Field). A key with no `= default` starts as its
/// type's default, which suits `Option`, [`Required`](crate::params::Required) and empty tables.
///
/// ```
/// balance_sim::params! {
///     /// A knight.
///     pub struct Knight {
///         /// Blows that it survives.
///         health: u32 = 20, unit("HP"), range(1, 1000);
///         /// Chance that a blow lands.
///         skill: f64 = 0.6, above(0, 1), assumed();
///     }
/// }
///
/// assert_eq!(Knight::default().health, 20);
/// ```
#[macro_export]
macro_rules! params {
    (@default) => { Default::default() };
    (@default $default:expr) => { $default };
    ($(
        $(#[$attribute:meta])*
        $visibility:vis struct $table:ident {$(
            $(#[doc = $meaning:literal])+
            $key:ident: $type:ty $(= $default:expr)? $(, $rule:ident($($argument:expr),*))*;
        )+}
    )+) => {$(
        $(#[$attribute])*
        #[derive(Debug, Clone, PartialEq)]
        $visibility struct $table {$(
            $(#[doc = $meaning])+
            pub $key: $type,
        )+}

        impl Default for $table {
            fn default() -> Self {
                Self {$($key: $crate::params!(@default $($default)?),)+}
            }
        }

        const _: () = {
            use $crate::params::{self as __params, Param as __Param, key_of as __key};

            impl __Param for $table {
                fn shape() -> __params::Shape {
                    __params::Shape::Record(vec![$(
                        __params::Field::new(__key(stringify!($key)), concat!($($meaning),+), <$type as __Param>::shape())
                            $(.$rule($($argument),*))*,
                    )+])
                }

                fn set(&mut self, path: &[__params::Name], value: &__params::Value) {
                    __params::set_by_key(path, value, |key, rest, value| match &**key {
                        $(key if key == __key(stringify!($key)) => __Param::set(&mut self.$key, rest, value),)+
                        _ => {}
                    });
                }

                fn get(&self, path: &[__params::Name]) -> Option<__params::Value> {
                    let Some((key, rest)) = path.split_first() else {
                        let entries = [$((__key(stringify!($key)), __Param::get(&self.$key, &[])),)+];
                        let written = entries.into_iter().filter_map(|(key, value)| Some((key.into(), value?)));
                        return Some(__params::Value::Table(written.collect()));
                    };
                    match &**key {
                        $(key if key == __key(stringify!($key)) => __Param::get(&self.$key, rest),)+
                        _ => None,
                    }
                }

                fn first_unset(&self) -> Option<Vec<__params::Name>> {
                    None$(.or_else(|| __params::first_unset_under(__key(stringify!($key)), &self.$key)))+
                }
            }
        };
    )+};
}

/// Declares a parameter that is one of a few words. The first is the type's default.
///
/// ```
/// balance_sim::choice! {
///     /// How a knight stands.
///     pub enum Stance {
///         /// Takes half damage.
///         Guarded = "guarded",
///         /// Deals double damage.
///         Wild = "wild",
///     }
/// }
///
/// assert_eq!(Stance::default(), Stance::Guarded);
/// ```
#[macro_export]
macro_rules! choice {
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $choice:ident {$($(#[$doc:meta])* $variant:ident = $word:literal,)+}
    ) => {
        $(#[$attribute])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        $visibility enum $choice {$($(#[$doc])* $variant,)+}

        impl Default for $choice {
            fn default() -> Self {
                [$(Self::$variant),+][0]
            }
        }

        impl $crate::params::Param for $choice {
            fn shape() -> $crate::params::Shape {
                $crate::params::Shape::Choice(&[$($word),+])
            }

            fn set(&mut self, _: &[$crate::params::Name], value: &$crate::params::Value) {
                match value {
                    $($crate::params::Value::Text(word) if &**word == $word => *self = Self::$variant,)+
                    _ => {}
                }
            }

            fn get(&self, path: &[$crate::params::Name]) -> Option<$crate::params::Value> {
                path.is_empty().then(|| $crate::params::Value::Text(match self {$(Self::$variant => $word,)+}.into()))
            }
        }
    };
}
