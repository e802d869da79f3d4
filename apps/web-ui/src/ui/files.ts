export function saveFile(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function saveJson(name: string, value: unknown): void {
  saveFile(
    `${name}.json`,
    new Blob([JSON.stringify(value, null, 2)], { type: 'application/json' }),
  );
}

/** Never settles if the user cancels. */
export function chooseFile(accept: string): Promise<File> {
  return new Promise((resolve) => {
    const input = Object.assign(document.createElement('input'), { type: 'file', accept });
    input.onchange = () => input.files?.[0] && resolve(input.files[0]);
    input.click();
  });
}

/** As text, it honours a byte-order mark, which `File.text` does only for UTF-8. */
export function readFile(
  file: Blob & { name?: string },
  as: 'readAsText' | 'readAsDataURL',
): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(new Error(`${file.name ?? 'The file'} cannot be read.`));
    reader[as](file);
  });
}

export async function readJsonObject(file: File): Promise<Record<string, unknown>> {
  const text = await file.text();
  try {
    return Object(JSON.parse(text)) as Record<string, unknown>;
  } catch (cause) {
    throw new Error(`${file.name} is not a JSON file: ${(cause as Error).message}`, { cause });
  }
}

/** Works on a page served without TLS too, where `crypto.randomUUID` does not exist. */
export function randomText(length = 20): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(length)), (byte) =>
    (byte % 32).toString(32),
  ).join('');
}
