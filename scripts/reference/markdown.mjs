// The few pieces of Markdown that the reference pages are made of.

export const code = (text) => `\`${text}\``;

export const fenced = (language, text) => `\`\`\`${language}\n${text.trim()}\n\`\`\``;

export function table(headings, rows) {
  const line = (cells) => `| ${cells.map((cell) => String(cell).replaceAll("|", "\\|")).join(" | ")} |`;
  return [line(headings), line(headings.map(() => "---")), ...rows.map(line)].join("\n");
}

/** A link to a heading of the same page. */
export const linkTo = (heading) => `[${heading}](#${heading.toLowerCase()})`;

export function page(title, ...blocks) {
  const notice = "<!-- Generated from the source by `npm run reference`. Edit the source, not this page. -->";
  return `${[notice, `# ${title}`, ...blocks.flat(Infinity).filter(Boolean)].join("\n\n")}\n`;
}
