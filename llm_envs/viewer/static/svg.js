// Building SVG.
import { fill } from "./dom.js";

/** As `el`, for an SVG element. */
export function svgEl(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  if (classes.length) node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null) node.setAttribute(name, value);
  }
  return fill(node, ...children);
}

/** A game's picture, from the SVG that the server drew. */
export const parsedPicture = (picture) =>
  new DOMParser().parseFromString(picture, "image/svg+xml").documentElement;
