//! The subjects of a module: all that it offers its callers.

use std::sync::Arc;

use precedent_corpus::case::Expr;
use precedent_corpus::mine::Description;
use precedent_corpus::source::{Class, Definition, Function, FunctionKind};

use super::types::fields;
use crate::generate::scene::Scene;

pub struct Subject {
    pub function: Function,
    pub class: Option<Arc<Class>>,
    pub access: Access,
    pub description: Description,
}

pub enum Access {
    /// A function, or a static method.
    Call(Expr),
    Construct(Expr),
    /// A method, a getter or a setter of this class.
    Instance(Definition),
}

impl Subject {
    /// `Class.method`, `Class` or `function`.
    pub fn name(&self) -> String {
        match (&self.class, &self.access) {
            (Some(class), Access::Construct(_)) => class.name.clone(),
            (Some(class), _) => format!("{}.{}", class.name, self.function.name),
            (None, Access::Call(Expr::Symbol(symbol))) => symbol.name.clone(),
            (None, _) => self.function.name.clone(),
        }
    }
}

pub fn subjects(scene: &Scene) -> Vec<Subject> {
    let module = &scene.module;
    let define = |name: &str, export| Definition { file: module.path.clone(), name: name.into(), export };
    let subject = |function: &Function, class: Option<&Arc<Class>>, access| Subject {
        description: Description::of(function, class.map(|class| &**class)),
        function: function.clone(),
        class: class.cloned(),
        access,
    };
    let mut found = Vec::new();
    for function in &module.functions {
        let callee = scene.symbol(&define(&function.name, function.export.clone()));
        found.extend(callee.map(|callee| subject(function, None, Access::Call(callee))));
    }
    for variable in &module.variables {
        let Some(object) = scene.symbol(&define(&variable.name, variable.export.clone())) else { continue };
        for field in fields(&variable.ty).iter().filter(|field| !field.name.starts_with('_')) {
            let is_method = |function: &&Function| {
                function.export.is_none() && function.name.rsplit('.').next() == Some(&field.name)
            };
            let method = module
                .functions
                .iter()
                .find(is_method)
                .map(|method| Function { name: field.name.clone(), ..method.clone() });
            found.extend(method.map(|method| subject(&method, None, Access::Call(object.clone().member(&field.name)))));
        }
    }
    for own in &module.classes {
        let definition = define(&own.name, own.export.clone());
        let Some(class) = scene.sources.class(&definition) else { continue };
        let symbol = scene.symbol(&definition);
        if let (Some(constructor), Some(symbol), false) = (&own.constructor, &symbol, class.is_abstract)
            && constructor.is_public
        {
            found.push(subject(constructor, Some(&class), Access::Construct(symbol.clone())));
        }
        for method in own.methods.iter().filter(|method| is_offered(method) && !method.is_abstract) {
            let access = match method.kind {
                FunctionKind::Static => symbol.clone().map(|symbol| Access::Call(symbol.member(&method.name))),
                _ => Some(Access::Instance(definition.clone())),
            };
            found.extend(access.map(|access| subject(method, Some(&class), access)));
        }
    }
    found.sort_by_key(|subject| *subject.function.lines.start());
    found
}

pub fn is_offered(method: &Function) -> bool {
    method.is_public || method.name == "[Symbol.iterator]"
}
