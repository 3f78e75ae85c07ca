// The concept graph of the section that holds this script. Names reach the page only through textContent.
(() => {
  "use strict";
  const WHOLE = 200; // The most concepts drawn at once; beyond this, a neighbourhood is.
  const NEIGHBOURS = 30; // In each direction.
  const STEPS = 3;
  const LISTED = 40;

  const root = document.currentScript.parentElement;
  const find = (selector) => root.querySelector(selector);
  const concepts = JSON.parse(find("script[type='application/json']").textContent);
  concepts.forEach((concept, place) => Object.assign(concept, { place, users: [] }));
  for (const concept of concepts) {
    concept.uses = concept.uses.map((place) => concepts[place]);
    concept.uses.forEach((used) => used.users.push(concept));
  }
  const isLarge = concepts.length > WHOLE;
  let buttons = new Map();
  let chosen;

  function element(tag, className, ...children) {
    const made = Object.assign(document.createElement(tag), { className });
    made.append(...children);
    return made;
  }

  function button(concept) {
    const made = element("button", `node ${concept.status}${concept.invented ? " invented" : ""}`, concept.name);
    return Object.assign(made, { title: concept.rule, onclick: () => visit(concept) });
  }

  /** Buttons for the first of some concepts, and one that brings more. */
  function list(some) {
    const shown = some.slice(0, LISTED).map(button);
    if (some.length <= LISTED) return shown;
    const more = element("button", "", `${some.length - LISTED} more`);
    more.onclick = () => more.replaceWith(...list(some.slice(LISTED)));
    return [...shown, more];
  }

  /** The nearest concepts beneath and above one, breadth first. */
  function neighbourhood(centre) {
    const nearest = (direction) => {
      const steps = new Map([[centre, 0]]);
      for (const [concept, step] of steps) {
        for (const next of step < STEPS ? concept[direction] : []) {
          if (steps.size <= NEIGHBOURS && !steps.has(next)) steps.set(next, step + 1);
        }
      }
      return steps.keys();
    };
    return [...new Set([...nearest("uses"), ...nearest("users")])].sort((a, b) => a.place - b.place);
  }

  function drawNodes(shown) {
    buttons = new Map(shown.map((concept) => [concept, button(concept)]));
    // A neighbourhood is layered by itself, since the layers of the whole graph would string it out.
    const [levels, layers] = [new Map(), new Map()];
    buttons.forEach((made, concept) => {
      const level = isLarge ? 1 + Math.max(0, ...concept.uses.map((used) => levels.get(used) ?? 0)) : concept.layer;
      levels.set(concept, level);
      if (!layers.has(level)) layers.set(level, element("div", "nodes"));
      layers.get(level).append(made);
    });
    const row = ([level, nodes]) => element("div", "layer", element("span", "note", isLarge ? "" : level), nodes);
    find(".layers").replaceChildren(...[...layers].map(row));
  }

  function drawEdges() {
    const canvas = find(".graph > svg");
    const origin = canvas.getBoundingClientRect();
    const port = (concept, side) => {
      const box = buttons.get(concept).getBoundingClientRect();
      return [box.left + box.width / 2 - origin.left, box[side] - origin.top];
    };
    const curves = { others: "", uses: "", users: "" };
    for (const user of buttons.keys()) {
      for (const used of user.uses.filter((concept) => buttons.has(concept))) {
        const [[x1, y1], [x2, y2]] = [port(used, "top"), port(user, "bottom")];
        const kind = user === chosen ? "uses" : used === chosen ? "users" : "others";
        // A long upright edge bows out, so as not to run behind the concepts between its ends.
        const bow = Math.abs(x1 - x2) < 40 && y1 - y2 > 70 ? Math.min((y1 - y2) / 2, origin.width / 4) : 0;
        curves[kind] += `M${x1} ${y1}C${x1 + bow} ${(y1 + y2) / 2} ${x2 + bow} ${(y1 + y2) / 2} ${x2} ${y2}`;
      }
    }
    canvas.replaceChildren();
    for (const [kind, curve] of Object.entries(curves)) {
      const path = canvas.appendChild(document.createElementNS(canvas.namespaceURI, "path"));
      path.setAttribute("class", kind);
      path.setAttribute("d", curve);
    }
  }

  function describe(concept) {
    const standing = [concept.invented ? "invented" : concept.status, concept.support, `layer ${concept.layer}`];
    const links = (title, direction, otherwise) => [
      element("h3", direction, title),
      element("div", "links note", ...(concept[direction].length ? list(concept[direction]) : [otherwise])),
    ];
    find(".detail").replaceChildren(
      element("h2", "", concept.name),
      element("p", "note", standing.filter(Boolean).join(" · ")),
      ...(concept.meaning ? [element("p", "", concept.meaning)] : []),
      element("pre", "", concept.rule),
      ...(concept.reason ? [element("h3", "", "Why it is not exact"), element("p", "", concept.reason)] : []),
      ...links("Uses", "uses", "no other concept"),
      ...links("Used by", "users", "no other concept"),
    );
  }

  function choose(concept) {
    chosen = concept;
    if (isLarge) drawNodes(neighbourhood(concept));
    find(".scope").textContent = isLarge
      ? `The neighbourhood of ${concept.name}: ${buttons.size} of ${concepts.length} concepts. Click or search to move.`
      : "Each concept rests on those beneath it. Click one to read it.";
    buttons.forEach((made, other) => {
      made.classList.toggle("chosen", other === concept);
      made.classList.toggle("uses", concept.uses.includes(other));
      made.classList.toggle("users", other.uses.includes(concept));
    });
    describe(concept);
    drawEdges();
  }

  const address = (concept) => `#${encodeURIComponent(concept.name)}`;

  /** Chooses a concept, so that the browser's Back button and a copied address both work. */
  function visit(concept) {
    choose(concept);
    location.hash = address(concept);
    buttons.get(concept).scrollIntoView({ block: "nearest" });
  }

  function followAddress() {
    const concept = concepts.find((concept) => address(concept) === location.hash) ?? concepts.at(-1);
    if (concept !== chosen) choose(concept);
  }

  /** The concepts whose name holds the text, the shortest first, and then those whose status it is. */
  function matches(text) {
    const wanted = text.trim().toLowerCase();
    const named = concepts.filter((concept) => concept.name.toLowerCase().includes(wanted));
    named.sort((a, b) => a.name.length - b.name.length);
    return [...new Set([...named, ...concepts.filter((concept) => concept.status === wanted)])];
  }

  if (!concepts.length) return;
  const search = find("input");
  search.oninput = () => {
    const found = matches(search.value);
    const shown = found.length ? list(found) : [element("span", "note", "No concept has such a name.")];
    find(".matches").replaceChildren(...(search.value ? shown : []));
  };
  search.onkeydown = (event) => event.key === "Enter" && find(".matches button")?.click();
  if (!isLarge) drawNodes(concepts);
  followAddress();
  addEventListener("hashchange", followAddress);
  new ResizeObserver(drawEdges).observe(find(".graph"));
})();
