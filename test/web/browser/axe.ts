import { AxeBuilder } from "@axe-core/playwright";

/** What axe finds wrong with a page's accessibility. */
export async function axeViolations(page) {
  // Sending axe again, opening a tab for its results and describing what passes would take most of the time.
  const axeSource = (await page.evaluate(() => "axe" in window)) ? ";" : undefined;
  const axe = new AxeBuilder({ page, axeSource }).setLegacyMode().options({ resultTypes: ["violations"] });
  return (await axe.analyze()).violations;
}
