// Follows a reference to the resource that it means, through the parameters and outputs of nested
// stacks and of other stacks.

/**
 * @typedef {object} Stack As in the answer's `stacks`. An only stack has no name.
 * @property {string} [name]
 * @property {string} [region]
 * @property {string} [provider]
 * @property {any} template
 * @property {Record<string, any>} [nested_templates]
 * @property {Record<string, { stack: string, output: string }>} [inputs]
 * @property {any[]} [import_steps]
 */

/**
 * @typedef {object} Template
 * @property {Stack} stack
 * @property {any} body
 * @property {string} [file] If it is nested.
 * @property {Map<string, Template>} children By the logical ID of the resource that nests each.
 * @property {{ template: Template, parameters: any }} [parent]
 */

/**
 * @typedef {object} Passed A value that one template takes from another.
 * @property {string} name Its parameter.
 * @property {Template} from
 * @property {string[]} makers The logical IDs that it is made from.
 * @property {string[]} users Those in the template that read it.
 */

export class Wiring {
  /** @type {Template[]} */
  templates = [];
  /** @type {Map<string, { template: Template, body: any }>} */
  declared = new Map();
  /** @type {Map<string | undefined, Template>} */
  #roots = new Map();

  /** @param {Stack[]} stacks */
  constructor(stacks) {
    for (const stack of stacks) {
      /** @type {(body: any, file?: string) => Template} */
      const of = (body, file) => ({ stack, body, file, children: new Map() });
      const root = of(stack.template);
      const nested = Object.entries(stack.nested_templates ?? {}).map(([file, it]) => of(it, file));
      this.#roots.set(stack.name, root);
      this.templates.push(root, ...nested);
      for (const template of [root, ...nested]) this.#declare(template, nested);
    }
  }

  /** @type {(template: Template, nested: Template[]) => void} */
  #declare(template, nested) {
    for (const [id, body] of Object.entries(template.body.Resources ?? {})) {
      this.declared.set(id, { template, body });
      if (body.Type !== "AWS::CloudFormation::Stack" || template.file) continue;
      const words = JSON.stringify(body.Properties?.TemplateURL ?? "").split(/["/}]/);
      const child = nested.find(({ file }) => words.includes(file ?? ""));
      if (!child) continue;
      template.children.set(id, child);
      child.parent = { template, parameters: body.Properties.Parameters ?? {} };
    }
  }

  /**
   * @param {Template} template
   * @param {any} value
   * @returns {Generator<string>} The logical IDs that the value refers to.
   */
  *follow(template, value) {
    for (const [name, , output] of references(value)) {
      const child = template.children.get(name);
      if (child) {
        yield* this.follow(child, child.body.Outputs?.[output]?.Value);
      } else if (Object.hasOwn(template.body.Resources ?? {}, name)) {
        yield name;
      } else if (template.parent) {
        yield* this.follow(template.parent.template, template.parent.parameters[name]);
      } else {
        const input = template.stack.inputs?.[name];
        const from = input?.stack ? this.#roots.get(input.stack) : undefined;
        if (input && from) yield* this.follow(from, from.body.Outputs?.[input.output]?.Value);
      }
    }
  }

  /** @type {(template: Template) => Passed[]} */
  passedTo(template) {
    const reads = Object.entries(template.body.Resources ?? {}).flatMap(([id, body]) =>
      references(body).map(([name]) => ({ id, name })),
    );
    const readers = Map.groupBy(reads, ({ name }) => name);
    return Object.keys(template.body.Parameters ?? {}).flatMap((name) => {
      const makers = [...new Set(this.follow(template, { Ref: name }))];
      const input = template.parent ? undefined : template.stack.inputs?.[name];
      const from = input ? this.#roots.get(input.stack) : this.declared.get(makers[0])?.template;
      const users = (readers.get(name) ?? []).map(({ id }) => id);
      return from ? [{ name, from, makers, users }] : [];
    });
  }
}

/**
 * Each Ref, GetAtt and Sub variable in a value, as a name and the steps of its attribute.
 * @type {(value: any, found?: string[][]) => string[][]}
 */
function references(value, found = []) {
  if (typeof value !== "object" || value === null) return found;
  if (typeof value.Ref === "string") found.push([value.Ref]);
  if (value["Fn::GetAtt"]) found.push([value["Fn::GetAtt"]].flat().join(".").split("."));
  if (value["Fn::Sub"]) {
    const [text, variables = {}] = [value["Fn::Sub"]].flat();
    for (const [, name] of String(text).matchAll(/\$\{([^!}][^}]*)\}/g)) {
      if (!Object.hasOwn(variables, name)) found.push(name.split("."));
    }
  }
  for (const child of Object.values(value)) references(child, found);
  return found;
}
