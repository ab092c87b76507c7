/** The key in the settings, or else in the first of the vendor's variables that is set. */
export function requireKey(given: string | undefined, ...variables: string[]): string {
  const key = [given, ...variables.map((variable) => process.env[variable])].find((value) => value?.trim());
  if (!key) throw new Error(`no API key. Set ${variables.join(' or ')}, or pass apiKey`);
  return key.trim();
}
