// Places the graph: a box for each module, and in it a column for each depth of dependency.

export const NODE = { width: 176, height: 36 };
const COLUMN = NODE.width + 76;
const ROW = NODE.height + 10;
const PADDING = 16;
const TITLE = 22;
const GAP = 28;

/**
 * Gives the boxes, each resource's place, and the size of the whole, which is about `aspect` times
 * as wide as high.
 */
export function layOut(resources, aspect) {
  const boxes = [...Map.groupBy(resources, ({ module }) => module)].map(([module, members]) => {
    const columns = columnsOf(members);
    const rows = Math.max(...columns.map((column) => column.length));
    const width = (columns.length - 1) * COLUMN + NODE.width + 2 * PADDING;
    return {
      title: module || "root module",
      columns,
      rows,
      width,
      height: (rows - 1) * ROW + NODE.height + 2 * PADDING + TITLE,
    };
  });
  const area = boxes.reduce((sum, box) => sum + (box.width + GAP) * (box.height + GAP), 0);
  const shelfWidth = Math.sqrt(area * aspect) * 1.15;
  const whole = { x: 0, y: 0, width: 1, height: 1 };
  const places = new Map();
  let [x, y] = [0, 0];
  for (const box of boxes) {
    if (x > 0 && x + box.width > shelfWidth) [x, y] = [0, whole.height + GAP];
    Object.assign(box, { x, y });
    whole.width = Math.max(whole.width, x + box.width);
    whole.height = Math.max(whole.height, y + box.height);
    box.columns.forEach((column, across) => {
      const top = y + PADDING + TITLE + ((box.rows - column.length) * ROW) / 2;
      column.forEach((resource, down) =>
        places.set(resource, {
          x: x + PADDING + across * COLUMN,
          y: top + down * ROW,
          ...NODE,
          box,
        }),
      );
    });
    x += box.width + GAP;
  }
  return { boxes, places, whole };
}

function columnsOf(members) {
  const mostRows = Math.max(10, Math.ceil(Math.sqrt(members.length) * 1.8));
  const heights = new Map();
  // Sitting level with what it needs keeps a resource's lines short and uncrossed.
  const level = (resource) => {
    const known = [...resource.needs].flatMap((other) => heights.get(other) ?? []);
    return known.length > 0
      ? known.reduce((a, b) => a + b) / known.length
      : Number(resource.neededBy.size === 0);
  };
  return layersOf(members).flatMap((layer) => {
    const sorted = layer.map((resource) => [level(resource), resource]).sort(([a], [b]) => a - b);
    sorted.forEach(([, resource], index) => heights.set(resource, (index + 0.5) / layer.length));
    const count = Math.ceil(layer.length / mostRows);
    return Array.from({ length: count }, (_, column) =>
      sorted.filter((_, index) => index % count === column).map(([, resource]) => resource),
    );
  });
}

/**
 * Peels off what needs nothing that is left. A cycle, which grouping by Terraform resource can
 * make, goes last.
 */
function layersOf(members) {
  const inside = new Set(members);
  const waiting = new Map(
    members.map((resource) => [
      resource,
      [...resource.needs].filter((other) => inside.has(other)).length,
    ]),
  );
  const layers = [];
  let layer = members.filter((resource) => waiting.get(resource) === 0);
  while (layer.length > 0) {
    layers.push(layer);
    for (const resource of layer) waiting.delete(resource);
    const freed = [];
    for (const user of layer.flatMap((resource) => [...resource.neededBy])) {
      if (!waiting.has(user)) continue;
      waiting.set(user, waiting.get(user) - 1);
      if (waiting.get(user) === 0) freed.push(user);
    }
    layer = freed;
  }
  return waiting.size > 0 ? [...layers, [...waiting.keys()]] : layers;
}
