//! Reads declarations of concepts from text.

use std::cmp::Ordering::{Equal, Greater, Less};

use scale_core::{Domain, MAX_ARITY, Name, Quantifier, Value};

use crate::formula::{Among, Body, Count, Definition, Formula, Literal, Term, Test, Theory, intern};
use crate::situation::as_number;
use crate::table::members;
use crate::{Declaration, Error, Function, Kind};

/// The most tokens in one formula, which also bounds its nesting.
const MAX_TOKENS: usize = 500;

type Parsed<T> = Result<T, String>;

/// Reads every declaration: a line that starts in the first column, and the indented lines under it.
pub(crate) fn parse(text: &str, functions: &[(&str, Function)]) -> Result<(Theory, Vec<Declaration>), Error> {
    let mut parser = Parser { functions, ..Parser::default() };
    let content = |line: &str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let mut lines = (1..).zip(text.lines()).filter(|(_, line)| content(line)).peekable();
    let mut section = Section::default();
    while let Some((line, head)) = lines.next() {
        if let Some((title, scope)) = head.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            section = Section { title, scope: tokens(scope) };
            continue;
        }
        let body = std::iter::from_fn(|| lines.next_if(|(_, next)| next.starts_with(char::is_whitespace)));
        let body = body.flat_map(|(_, text)| tokens(text)).collect();
        parser.declaration(&section, head, body).map_err(|cause| Error::Declaration { line, cause })?;
    }
    Ok((parser.theory, parser.concepts))
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}

fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.trim_start().chars().next() {
        text = text.trim_start();
        let length = match first {
            '<' | '>' | '!' if text[1..].starts_with('=') => 2,
            _ if is_word(first) => text.find(|c| !is_word(c)).unwrap_or(text.len()),
            _ => first.len_utf8(),
        };
        tokens.push(&text[..length]);
        text = &text[length..];
    }
    tokens
}

/// A heading, with the `where` that applies to every concept under it.
#[derive(Default)]
struct Section<'a> {
    title: &'a str,
    scope: Vec<&'a str>,
}

#[derive(Default)]
struct Parser<'a> {
    functions: &'a [(&'a str, Function)],
    theory: Theory,
    concepts: Vec<Declaration>,
    /// What is left of the present declaration, last token first.
    tokens: Vec<&'a str>,
    variables: Vec<&'a str>,
}

impl<'a> Parser<'a> {
    fn declaration(&mut self, section: &Section<'a>, head: &'a str, body: Vec<&'a str>) -> Parsed<()> {
        let (signature, meaning) = head.split_once("):").ok_or("expected `kind name(A, B): meaning`")?;
        self.start([tokens(signature), vec![")"]].concat())?;
        let (kind, name, domains) = self.signature()?;
        self.start(body)?;
        let formula = self.any()?;
        let own = self.scope()?;
        self.start(section.scope.clone())?;
        let shared = self.scope().map_err(|cause| format!("in the heading [{}]: {cause}", section.title))?;
        let scope = Formula::all([shared, own]);
        self.concepts.push(Declaration {
            name: name.into(),
            meaning: meaning.trim().into(),
            kind,
            section: section.title.into(),
            variables: self.variables.iter().map(|&name| Name::from(name)).collect(),
            domains: domains.clone(),
            quantifier: self.quantifier(&formula),
            prerequisites: self.prerequisites(&formula),
            node: self.theory.nodes.len(),
        });
        self.theory.push(domains.len(), Body::Concept(Definition { domains, scope, formula }));
        Ok(())
    }

    /// What is left of a definition: nothing, or `where` and a formula.
    fn scope(&mut self) -> Parsed<Formula> {
        let scope = if self.eat("where") { self.any()? } else { Formula::all([]) };
        let rest = self.tokens.pop();
        rest.map_or(Ok(scope), |token| Err(format!("expected `and`, `or`, `where` or the end, not `{token}`")))
    }

    fn signature(&mut self) -> Parsed<(Kind, &'a str, Vec<Domain>)> {
        let word = self.word()?;
        let kind = Kind::ALL.into_iter().find(|kind| kind.name() == word);
        let kind = kind.ok_or_else(|| format!("expected step, base, rule, tactic or strategy, not `{word}`"))?;
        let name = self.word()?;
        if self.concept(name).is_some() {
            return Err(format!("`{name}` is already declared"));
        }
        self.variables.clear();
        let domains = self.list(|parser| {
            parser.new_variable()?;
            Ok(if parser.eat(":") { Domain::Type(parser.word()?.into()) } else { Domain::Objects })
        })?;
        Ok((kind, name, domains))
    }

    fn quantifier(&self, formula: &Formula) -> Option<Quantifier> {
        let exists = |l: &&Literal| matches!(self.theory.nodes[l.node].body, Body::Count(Count { needed: 1, .. }));
        let mut signs = formula.literals().into_iter().filter(exists).map(|literal| literal.sign);
        let first = signs.next()?;
        signs.all(|sign| sign == first).then_some(if first { Quantifier::Exists } else { Quantifier::Forall })
    }

    fn prerequisites(&self, formula: &Formula) -> Vec<usize> {
        let read = |literal: &Literal| match &self.theory.nodes[literal.node].body {
            Body::Count(count) => count.body.node,
            Body::Among(among) => among.groups[0].node,
            _ => literal.node,
        };
        let nodes: Vec<usize> = formula.literals().into_iter().map(read).collect();
        (0..self.concepts.len()).filter(|&at| nodes.contains(&self.concepts[at].node)).collect()
    }

    fn any(&mut self) -> Parsed<Formula> {
        Ok(Formula::at_least(1, self.separated("or", |parser| Ok(Formula::all(parser.separated("and", Self::part)?)))?))
    }

    fn part(&mut self) -> Parsed<Formula> {
        if self.eat("not") {
            Ok(self.part()?.negated())
        } else if self.eat("(") {
            let inner = self.any()?;
            self.expect(")").map(|()| inner)
        } else if self.eat("some") {
            self.count(1)
        } else if self.eat("no") {
            Ok(self.count(1)?.negated())
        } else if self.eat("all") {
            self.among(None)
        } else if self.eat("distinct") {
            Ok(self.distinct())
        } else if self.eat("at") {
            self.expect("least")?;
            let needed = self.word()?.parse().ok().filter(|&n| n > 0).ok_or("expected a number after `at least`")?;
            if self.eat("of") { Ok(Formula::at_least(needed, self.list(Self::any)?)) } else { self.count(needed) }
        } else if self.at_atom() {
            self.atom().map(Formula::Literal)
        } else {
            self.test()
        }
    }

    /// Whether `name(...)` comes next with no arithmetic after it, which would make it an attribute.
    fn at_atom(&self) -> bool {
        let mut ahead = self.tokens.iter().rev();
        ahead.nth(1) == Some(&"(")
            && self.tokens.last().is_some_and(|name| name.starts_with(is_word))
            && ahead.skip_while(|&&t| t != ")").nth(1).is_none_or(|t| !t.starts_with(['=', '!', '<', '>', '+', '-']))
    }

    fn atom(&mut self) -> Parsed<Literal> {
        let (name, vars) = (self.word()?, self.list(Self::variable)?);
        if let Some(concept) = self.concept(name) {
            let fits = concept.arity() == vars.len();
            let literal = fits.then(|| Literal::new(concept.node, vars));
            return literal.ok_or_else(|| format!("`{name}` takes {} arguments", concept.arity()));
        }
        let function = self.functions.iter().find(|(known, _)| *known == name).filter(|_| vars.len() <= MAX_ARITY);
        let function = function.ok_or_else(|| format!("`{name}` is neither an earlier concept nor a function"))?;
        Ok(Literal::new(self.theory.push(vars.len(), Body::Function(function.1)), vars))
    }

    fn count(&mut self, needed: usize) -> Parsed<Formula> {
        if self.tokens.iter().rev().nth(1) == Some(&"among") {
            return self.among(Some(needed));
        }
        let counted = self.new_variable()?;
        self.expect(":")?;
        let atom = self.atom()?;
        self.variables.pop();
        if !atom.vars.contains(&counted) || !matches!(self.theory.nodes[atom.node].body, Body::Concept(_)) {
            return Err("a quantifier needs an earlier concept that reads its variable".into());
        }
        Ok(Formula::Literal(self.theory.count(needed, &atom, counted)))
    }

    /// `name among (A, B, C)`, for so many groups of those variables, or else for all of them.
    fn among(&mut self, needed: Option<usize>) -> Parsed<Formula> {
        let name = self.word()?;
        let concept = self.concept(name).ok_or_else(|| format!("`{name}` is no earlier concept"))?;
        let (node, size) = (concept.node, concept.arity());
        self.expect("among")?;
        let vars = self.list(Self::variable)?;
        if !(size..=MAX_ARITY).contains(&vars.len()) {
            return Err(format!("`{name}` needs from {size} to {MAX_ARITY} variables after `among`"));
        }
        let sets = (0..1u64 << vars.len()).filter(|set| set.count_ones() as usize == size);
        let groups: Vec<Literal> = sets.map(|set| Literal::new(node, members(set).collect())).collect();
        let among = Among { needed: needed.unwrap_or(groups.len()), groups };
        Ok(Formula::Literal(Literal::new(self.theory.push(vars.len(), Body::Among(among)), vars)))
    }

    /// That no object fills two of the concept's places.
    fn distinct(&mut self) -> Formula {
        let same = Test { sides: [Term::Object(0), Term::Object(1)], accepts: &[Equal] };
        let pairs = (0..self.variables.len() as u8).flat_map(|b| (0..b).map(move |a| vec![a, b]));
        Formula::all(pairs.map(|pair| Formula::Literal(self.theory.test(same.clone(), pair)).negated()))
    }

    fn test(&mut self) -> Parsed<Formula> {
        let mut vars = Vec::new();
        let left = self.sum(&mut vars)?;
        let (accepts, sign): (&[_], _) = match self.next()? {
            "=" => (&[Equal], true),
            "!=" => (&[Equal], false),
            "<" => (&[Less], true),
            "<=" => (&[Less, Equal], true),
            ">" => (&[Greater], true),
            ">=" => (&[Greater, Equal], true),
            other => return Err(format!("expected a comparison, not `{other}`")),
        };
        let test = Test { sides: [left, self.sum(&mut vars)?], accepts };
        Ok(Formula::Literal(Literal { sign, ..self.theory.test(test, vars) }))
    }

    /// A sum of terms, whose variables are numbered by their place in `vars`.
    fn sum(&mut self, vars: &mut Vec<u8>) -> Parsed<Term> {
        let mut sum = self.term(vars)?;
        while let Some(sign) = self.tokens.pop_if(|token| matches!(*token, "+" | "-")) {
            let terms = Box::new([sum, self.term(vars)?]);
            sum = if sign == "+" { Term::Sum(terms) } else { Term::Difference(terms) };
        }
        Ok(sum)
    }

    fn term(&mut self, vars: &mut Vec<u8>) -> Parsed<Term> {
        if self.eat("|") {
            let inner = self.sum(vars)?;
            return self.expect("|").map(|()| Term::Magnitude(Box::new(inner)));
        }
        if self.tokens.last().is_some_and(|token| token.starts_with(char::is_uppercase)) {
            return Ok(Term::Object(intern(vars, self.variable()?) as u8));
        }
        let sign = if self.eat("-") { -1.0 } else { 1.0 };
        let word = self.word()?;
        if let Some(number) = word.parse::<f64>().ok().filter(|number| number.is_finite()) {
            Ok(Term::Constant(sign * number))
        } else if sign < 0.0 {
            Err(format!("expected a number after the minus sign, not `{word}`"))
        } else if let Some(attribute) = word.strip_prefix("scene.") {
            Ok(Term::Scene(intern(&mut self.theory.attributes, attribute.into())))
        } else if self.eat("(") {
            let var = intern(vars, self.variable()?) as u8;
            self.expect(")").map(|()| Term::Attribute(intern(&mut self.theory.attributes, word.into()), var))
        } else {
            Ok(Term::Constant(as_number(Some(word.parse().map_or_else(|_| word.into(), Value::Boolean)))))
        }
    }

    fn new_variable(&mut self) -> Parsed<u8> {
        let name = self.word()?;
        if !name.starts_with(char::is_uppercase) || self.variables.contains(&name) {
            return Err(format!("expected a new variable with a capital letter, not `{name}`"));
        }
        if self.variables.len() == MAX_ARITY {
            return Err(format!("a concept may have {MAX_ARITY} variables at most"));
        }
        Ok(intern(&mut self.variables, name) as u8)
    }

    fn variable(&mut self) -> Parsed<u8> {
        let name = self.word()?;
        let known = self.variables.iter().position(|&known| known == name);
        known.map(|at| at as u8).ok_or_else(|| format!("`{name}` is no variable of this concept"))
    }

    fn concept(&self, name: &str) -> Option<&Declaration> {
        self.concepts.iter().find(|concept| &*concept.name == name)
    }

    fn list<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect("(")?;
        let items = if self.tokens.last() == Some(&")") { Vec::new() } else { self.separated(",", item)? };
        self.expect(")").map(|()| items)
    }

    fn separated<T>(&mut self, separator: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn start(&mut self, tokens: Vec<&'a str>) -> Parsed<()> {
        self.tokens = tokens.into_iter().rev().collect();
        if self.tokens.len() > MAX_TOKENS { Err(format!("it has more than {MAX_TOKENS} tokens")) } else { Ok(()) }
    }

    fn next(&mut self) -> Parsed<&'a str> {
        self.tokens.pop().ok_or_else(|| "the definition ends too soon".into())
    }

    fn word(&mut self) -> Parsed<&'a str> {
        let token = self.next()?;
        if token.starts_with(is_word) { Ok(token) } else { Err(format!("expected a name, not `{token}`")) }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.tokens.pop_if(|next| *next == token).is_some()
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        let found = self.next()?;
        if found == token { Ok(()) } else { Err(format!("expected `{token}`, not `{found}`")) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_declaration_is_refused_with_its_line_and_cause() {
        let known = "base big(A): A is big\n    size(A) > 3\n";
        for (text, expected) in [
            ("rule big(A): again\n    size(A) > 4", "line 3: `big` is already declared"),
            ("rule x(A): x\n    small(A)", "line 3: `small` is neither an earlier concept nor a function"),
            ("rule x(A): x\n    big(B)", "line 3: `B` is no variable of this concept"),
            ("rule x(A): x\n    big(A, A)", "line 3: `big` takes 1 arguments"),
            ("rule x(A): x\n    big(A) and", "line 3: the definition ends too soon"),
            ("rule x(): x\n    some big among ()", "line 3: `big` needs from 1 to 5 variables after `among`"),
            ("[Part] big\nrule x(A): x\n    big(A)", "line 4: in the heading [Part]: expected `and`, `or`, `where`"),
            (&format!("rule x(A): x\n    {}", "(".repeat(100_000)), "line 3: it has more than 500 tokens"),
        ] {
            let error = parse(&format!("{known}{text}"), &[]).unwrap_err().to_string();
            assert!(error.starts_with(expected), "{error}");
        }
    }
}
