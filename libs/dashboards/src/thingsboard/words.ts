import { text } from './read.js';

const MESSAGE = /\$?\{i18n:([^{}]{1,200})\}/g;

/** A text in which `{i18n:device.device-name}` has become “Device name”. */
export function words(json: unknown): string | undefined {
  return text(json)?.replace(MESSAGE, (_whole, id: string) =>
    sentenceCase(id.slice(id.lastIndexOf('.') + 1)),
  );
}

export function sentenceCase(name: string): string {
  const spaced = name.replace(/[-_]/g, ' ').trim();
  return spaced.charAt(0).toUpperCase() + spaced.slice(1);
}

export function escapeHtml(plain: string): string {
  return plain.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}
