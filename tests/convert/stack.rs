//! Evaluates a template as a stack would. What AWS generates reads as `<LogicalId>` or
//! `<LogicalId.Attribute>`.

use std::collections::BTreeMap;

use base64::Engine;
use serde_json::{Map, Value, json};

pub(crate) struct Stack<'t> {
    template: &'t Value,
    /// Parameters and pseudo parameters.
    given: BTreeMap<String, Value>,
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl<'t> Stack<'t> {
    /// Each parameter takes the given value, or else its default.
    pub(crate) fn new(template: &'t Value, region: &str, parameters: &[(&str, &str)]) -> Self {
        let pseudo = [
            ("AWS::Region", region),
            ("AWS::AccountId", "123456789012"),
            ("AWS::Partition", "aws"),
            ("AWS::URLSuffix", "amazonaws.com"),
        ];
        let mut given: BTreeMap<_, _> =
            pseudo.iter().map(|(name, value)| ((*name).to_owned(), json!(value))).collect();
        given.insert("AWS::NoValue".to_owned(), Value::Null);
        for (name, parameter) in template["Parameters"].as_object().into_iter().flatten() {
            let stated = parameters
                .iter()
                .find(|(other, _)| other == name)
                .map(|(_, value)| (*value).to_owned());
            let value = stated
                .or_else(|| parameter.get("Default").map(text))
                .unwrap_or_else(|| format!("<{name}>"));
            let is_list = parameter["Type"] == "CommaDelimitedList";
            given.insert(
                name.clone(),
                if is_list {
                    json!(value.split(',').map(str::trim).collect::<Vec<_>>())
                } else {
                    json!(value)
                },
            );
        }
        Self { template, given }
    }

    /// Says what a `Ref`, or a `Fn::GetAtt` spelled `Name.Attribute`, gives.
    pub(crate) fn give(&mut self, name: &str, value: Value) {
        self.given.insert(name.to_owned(), value);
    }

    /// The properties of each resource that is made.
    pub(crate) fn resources(&self) -> Map<String, Value> {
        let all = self.template["Resources"].as_object().unwrap().iter();
        let made =
            all.filter(|(_, body)| body.get("Condition").is_none_or(|name| self.holds(name)));
        made.map(|(name, body)| (name.clone(), self.evaluate(&body["Properties"]))).collect()
    }

    pub(crate) fn evaluate(&self, value: &Value) -> Value {
        match value {
            Value::Array(items) => items
                .iter()
                .map(|item| self.evaluate(item))
                .filter(|item| !item.is_null())
                .collect(),
            Value::Object(members) => match members.iter().next() {
                Some((name, operand))
                    if members.len() == 1 && (name == "Ref" || name.starts_with("Fn::")) =>
                {
                    self.intrinsic(name, operand)
                }
                _ => members
                    .iter()
                    .map(|(key, it)| (key.clone(), self.evaluate(it)))
                    .filter(|(_, it)| !it.is_null())
                    .collect(),
            },
            _ => value.clone(),
        }
    }

    fn intrinsic(&self, name: &str, operand: &Value) -> Value {
        let part = |index: usize| self.evaluate(&operand[index]);
        match name {
            "Ref" => self.read(&text(operand)),
            "Fn::GetAtt" => self.read(&format!("{}.{}", text(&part(0)), text(&part(1)))),
            "Fn::Sub" => {
                json!(
                    self.substitute(operand.as_str().or(operand[0].as_str()).unwrap(), &operand[1])
                )
            }
            "Fn::Join" => json!(
                part(1)
                    .as_array()
                    .map_or_else(|| vec![text(&part(1))], |it| it.iter().map(text).collect())
                    .join(&text(&part(0)))
            ),
            "Fn::Split" => json!(text(&part(1)).split(&text(&part(0))).collect::<Vec<_>>()),
            "Fn::Select" => part(1)
                .get(text(&part(0)).parse::<usize>().unwrap())
                .cloned()
                .unwrap_or_else(|| json!(format!("<{} of {}>", part(0), part(1)))),
            "Fn::Base64" => {
                json!(
                    base64::engine::general_purpose::STANDARD.encode(text(&self.evaluate(operand)))
                )
            }
            "Fn::If" => part(if self.holds(&operand[0]) { 1 } else { 2 }),
            "Fn::FindInMap" => self.template["Mappings"][text(&part(0))][text(&part(1))]
                .get(text(&part(2)))
                .unwrap()
                .clone(),
            "Fn::GetAZs" => {
                json!(["a", "b", "c"].map(|zone| text(&self.given["AWS::Region"]) + zone))
            }
            "Fn::Cidr" => {
                let (block, number) = (text(&part(0)).parse::<ipnet::IpNet>().unwrap(), |index| {
                    text(&part(index)).parse::<u8>().unwrap()
                });
                block
                    .subnets(block.max_prefix_len() - number(2))
                    .unwrap()
                    .take(number(1).into())
                    .map(|it| json!(it.to_string()))
                    .collect()
            }
            other => panic!("{other} is not an intrinsic that we write"),
        }
    }

    fn read(&self, name: &str) -> Value {
        self.given.get(name).cloned().unwrap_or_else(|| json!(format!("<{name}>")))
    }

    fn substitute(&self, pattern: &str, variables: &Value) -> String {
        let mut pieces = pattern.split("${");
        let mut result = pieces.next().unwrap().to_owned();
        for (name, rest) in pieces.map(|piece| piece.split_once('}').unwrap()) {
            result += &match (name.strip_prefix('!'), variables.get(name)) {
                (Some(literal), _) => ["${", literal, "}"].concat(),
                (None, Some(variable)) => text(&self.evaluate(variable)),
                (None, None) => text(&self.read(name)),
            };
            result += rest;
        }
        result
    }

    pub(crate) fn holds(&self, condition: &Value) -> bool {
        if let Some(name) = condition.as_str() {
            return self.holds(self.template["Conditions"].get(name).unwrap());
        }
        let (name, operands) = condition.as_object().unwrap().iter().next().unwrap();
        let mut each = operands.as_array().into_iter().flatten();
        match name.as_str() {
            "Condition" => self.holds(operands),
            "Fn::Equals" => {
                text(&self.evaluate(&operands[0])) == text(&self.evaluate(&operands[1]))
            }
            "Fn::And" => each.all(|it| self.holds(it)),
            "Fn::Or" => each.any(|it| self.holds(it)),
            "Fn::Not" => !self.holds(&operands[0]),
            other => panic!("{other} is not a condition"),
        }
    }
}
