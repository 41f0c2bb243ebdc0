// Finds the `resource` and `module` blocks of a configuration file. It evaluates nothing, and reads
// only enough to tell a block's braces from those in strings, heredocs and comments.

/**
 * @typedef {object} Block
 * @property {string} name As an address has it: `aws_vpc.main` or `module.site`.
 * @property {string} text
 * @property {number} [line] Where it starts. Absent in the JSON syntax.
 * @property {string} [source] Of a module.
 */

const IN_CODE = /#.*|\/\/.*|\/\*[^]*?(?:\*\/|$)|<<-?([\w-]+)\r?\n|["{}]|\bsource\s*=\s*(?=")/g;
const IN_STRING = /\\.|\$\$\{|%%\{|[$%]\{|"/g;
const HEADER = /(?:^|\s|\/)(resource|module)\s*"?([^\s"]+)"?\s*(?:"?([^\s"]+)"?\s*)?$/;

/** @type {(path: string, text: string) => Block[]} */
export const blocksOf = (path, text) => (path.endsWith(".json") ? ofJson(text) : ofHcl(text));

/** @type {(text: string) => Block[]} */
function ofHcl(text) {
  /** @type {Block[]} */
  const blocks = [];
  /** @type {string[]} Each `{` and `"` that is open. */
  const open = [];
  let [at, start, line, name] = [0, 0, 1, ""];
  let source;
  for (;;) {
    const isInString = open.at(-1) === '"';
    const pattern = isInString ? IN_STRING : IN_CODE;
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (!match) return blocks;
    const [mark, heredoc] = match;
    at = pattern.lastIndex;
    if (isInString) {
      if (mark === '"') open.pop();
      if (mark === "${" || mark === "%{") open.push("{");
    } else if (heredoc) {
      at = endOfHeredoc(text, at, heredoc);
    } else if (mark === "{" && open.length === 0) {
      const lineStart = text.lastIndexOf("\n", match.index) + 1;
      line += text.slice(start, lineStart).split("\n").length - 1;
      [start, source] = [lineStart, undefined];
      name = nameIn(text.slice(start, match.index));
      open.push(mark);
    } else if (mark === "{" || mark === '"') {
      open.push(mark);
    } else if (mark === "}") {
      open.pop();
      if (open.length === 0 && name)
        blocks.push({ name, text: text.slice(start, at), line, source });
    } else if (mark.startsWith("source") && open.length === 1) {
      source = text.slice(at + 1, text.indexOf('"', at + 1));
    }
  }
}

/** @type {(text: string, from: number, word: string) => number} */
function endOfHeredoc(text, from, word) {
  const end = new RegExp(`^[ \\t]*${word}[ \\t]*$`, "gm");
  end.lastIndex = from;
  return end.test(text) ? end.lastIndex : text.length;
}

/** @type {(header: string) => string} */
function nameIn(header) {
  const [, keyword, first, second] = header.match(HEADER) ?? [];
  if (keyword === "module" && !second) return `module.${first}`;
  return keyword === "resource" && second ? `${first}.${second}` : "";
}

/** @type {(text: string) => Block[]} */
function ofJson(text) {
  let file;
  try {
    file = JSON.parse(text) ?? {};
  } catch {
    return [];
  }
  /** @type {(name: string, body: any) => Block} */
  const block = (name, body) => ({
    name,
    text: `${JSON.stringify(name)}: ${JSON.stringify(body, null, 2)}`,
    source: [body].flat()[0]?.source,
  });
  const resources = members(file.resource).flatMap(([type, named]) =>
    members(named).map(([name, body]) => block(`${type}.${name}`, body)),
  );
  return [...resources, ...members(file.module).map(([name, it]) => block(`module.${name}`, it))];
}

/**
 * At each level, the syntax allows an object or a list of them.
 * @type {(value: any) => [string, any][]}
 */
const members = (value) => [value ?? []].flat().flatMap((object) => Object.entries(object ?? {}));
