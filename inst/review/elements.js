// Builds elements. Users' text enters the page only as text nodes and attribute values.
/* exported byId, html, svg, counted */
"use strict";

function byId(id) {
  return document.getElementById(id);
}

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.filter(Boolean));
  return element;
}

function html(tag, attributes, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// A count with its noun, such as "1,200 rows"
function counted(count, noun) {
  const number = count.toLocaleString("en-GB");
  return noun ? `${number} ${noun}${count === 1 ? "" : "s"}` : number;
}
