"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

addEventListener("beforeprint", () => all("details.class").forEach((one) => (one.open = true)));
addEventListener("afterprint", () => document.body.classList.remove("card-only"));
