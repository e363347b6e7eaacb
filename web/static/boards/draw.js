// Building elements. A string child is always text, never markup.

import { html } from "../dom.js";

export { counted, html, svg } from "../dom.js";

/** Replace an element's children. As in `html`, lists are flattened, and null and false dropped. */
export function refill(element, ...children) {
  element.replaceChildren(...html("div", {}, children).childNodes);
  return element;
}

export function button(label, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, label);
}

/** Make a shape a button, for the mouse, the keyboard and screen readers. */
export function clickable(shape, label, action) {
  shape.setAttribute("role", "button");
  shape.setAttribute("tabindex", 0);
  shape.setAttribute("aria-label", label);
  shape.addEventListener("click", action);
  shape.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    action();
  });
  return shape;
}

/** `element.animate`, unless the reader has asked for less motion. */
export function glide(element, keyframes, timing) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  element.animate(keyframes, { easing: "ease-in-out", fill: "backwards", ...timing });
}
