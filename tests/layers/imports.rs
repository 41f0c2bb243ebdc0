//! Reads who imports whom from the source. A name counts for the file that defines it, through
//! any `pub use`. Tests are left out.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Attribute, ItemImpl, ItemMod, ItemUse, UseTree, Visibility};

/// One file of `src`.
pub(crate) struct Module {
    /// Such as `map::draft`.
    pub(crate) name: String,
    pub(crate) is_folder: bool,
    pub(crate) code: String,
    pub(crate) imports: BTreeSet<String>,
}

type Segments = Vec<String>;

/// The paths in one file, as they are written.
#[derive(Default)]
struct Names {
    children: Vec<String>,
    used: Vec<Segments>,
    /// What `use` brings into the file, by the name that it has there.
    bound: BTreeMap<String, Segments>,
    /// The types that it gives methods to.
    extended: Vec<Segments>,
}

pub(crate) fn modules() -> Vec<Module> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let folders =
        fs::read_dir(&source).unwrap().map(Result::unwrap).filter(|it| it.path().is_dir());
    let mut pending: Vec<_> =
        folders.map(|it| vec![it.file_name().into_string().unwrap()]).collect();
    let (mut files, mut modules) = (BTreeMap::new(), Vec::new());
    while let Some(module) = pending.pop() {
        let path = source.join(module.join("/"));
        let is_folder = path.join("mod.rs").exists();
        let text = fs::read_to_string(if is_folder {
            path.join("mod.rs")
        } else {
            path.with_extension("rs")
        });
        let text = text.unwrap();
        let names = Names::of(&text);
        pending.extend(
            names.children.iter().map(|child| [&module[..], std::slice::from_ref(child)].concat()),
        );
        let code = text.split("mod tests {").next().unwrap().to_owned();
        modules.push(Module { name: module.join("::"), is_folder, code, imports: BTreeSet::new() });
        files.insert(module, names);
    }
    files.insert(Vec::new(), Names::of(&fs::read_to_string(source.join("lib.rs")).unwrap()));
    for module in &mut modules {
        let own: Segments = module.name.split("::").map(str::to_owned).collect();
        let defining = files[&own].used.iter().filter_map(|path| defining_file(&files, &own, path));
        module.imports =
            defining.filter(|it| *it != own && !it.is_empty()).map(|it| it.join("::")).collect();
    }
    // No path shows a call of a method, so a type counts as importing each file that gives it some.
    for (own, names) in &files {
        for home in names.extended.iter().filter_map(|path| defining_file(&files, own, path)) {
            let home = modules.iter_mut().find(|it| it.name == home.join("::") && home != *own);
            home.into_iter().for_each(|home| _ = home.imports.insert(own.join("::")));
        }
    }
    modules
}

/// `None` for a name from another crate, or for a module itself.
fn defining_file(
    files: &BTreeMap<Segments, Names>,
    from: &[String],
    path: &[String],
) -> Option<Segments> {
    let (first, rest) = path.split_first()?;
    let child = [from, std::slice::from_ref(first)].concat();
    match first.as_str() {
        "crate" | "tf2cfn" => defining_file(files, &[], rest),
        "self" => defining_file(files, from, rest),
        "super" => defining_file(files, from.split_last()?.1, rest),
        _ if files.contains_key(&child) && !rest.is_empty() => defining_file(files, &child, rest),
        _ => match files[from].bound.get(first) {
            Some(bound) if bound[0] != *first => {
                defining_file(files, from, &[bound, rest].concat())
            }
            Some(bound) if files.contains_key(&child) => defining_file(files, &child, &bound[1..]),
            Some(_) => None,
            None if files.contains_key(&child) => None,
            None => Some(from.to_vec()),
        },
    }
}

impl Names {
    fn of(text: &str) -> Self {
        let mut names = Self::default();
        names.visit_file(&syn::parse_file(text).unwrap());
        names
    }

    fn add_tree(&mut self, before: &[String], tree: &UseTree, is_export: bool) {
        let with = |name: &syn::Ident| [before, &[name.to_string()]].concat();
        let (path, name) = match tree {
            UseTree::Path(step) => return self.add_tree(&with(&step.ident), &step.tree, is_export),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|item| self.add_tree(before, item, is_export));
            }
            UseTree::Name(leaf) if leaf.ident == "self" => {
                (before.to_vec(), before.last().unwrap().clone())
            }
            UseTree::Name(leaf) => (with(&leaf.ident), leaf.ident.to_string()),
            UseTree::Rename(leaf) => (with(&leaf.ident), leaf.rename.to_string()),
            UseTree::Glob(_) => ([before, &["*".to_owned()]].concat(), "*".to_owned()),
        };
        if !is_export {
            self.used.push(path.clone());
        }
        self.bound.insert(name, path);
    }
}

fn segments(path: &syn::Path) -> Segments {
    path.segments.iter().map(|it| it.ident.to_string()).collect()
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    let is_test = |it: &Attribute| it.parse_args::<syn::Ident>().is_ok_and(|name| name == "test");
    attributes.iter().any(|it| it.path().is_ident("cfg") && is_test(it))
}

impl<'ast> Visit<'ast> for Names {
    fn visit_item_mod(&mut self, item: &'ast ItemMod) {
        if item.content.is_none() && !is_for_tests(&item.attrs) {
            self.children.push(item.ident.to_string());
        }
    }

    fn visit_item_use(&mut self, item: &'ast ItemUse) {
        if !is_for_tests(&item.attrs) {
            self.add_tree(&[], &item.tree, !matches!(item.vis, Visibility::Inherited));
        }
    }

    fn visit_item_impl(&mut self, item: &'ast ItemImpl) {
        if let (None, syn::Type::Path(extended)) = (&item.trait_, &*item.self_ty) {
            self.extended.push(segments(&extended.path));
        }
        visit::visit_item_impl(self, item);
    }

    fn visit_visibility(&mut self, _: &'ast Visibility) {}

    fn visit_path(&mut self, path: &'ast syn::Path) {
        // A single lower-case name is more often a local than an import, which its `use` has
        // counted.
        let segments = segments(path);
        if segments.len() > 1 || segments[0].starts_with(char::is_uppercase) {
            self.used.push(segments);
        }
        visit::visit_path(self, path);
    }
}
