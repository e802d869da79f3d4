// Cards of the tenant's own text.
import type { Members } from '../../json.js';
import { hue } from '../colors.js';
import type { Context, Draft } from '../context.js';
import type { Report } from '../report.js';
import { bodyIf, withContext } from '../functions.js';
import { at, clamp, number, objects, text } from '../read.js';
import { dataSources } from '../sources.js';
import { escapeHtml, words } from '../words.js';
import { imageOf } from '../images.js';

/** The box of the labels is the image's, so that their places and sizes follow it. */
const PICTURE_CSS = `.frame { height: 100%; display: grid; place-items: center; container-type: size; }
.picture { position: relative; }
.picture.blank { width: 100%; height: 100%; }
.picture img { display: block; max-width: 100cqw; max-height: 100cqh; }
.labels { position: absolute; inset: 0; container-type: size; line-height: 1; white-space: nowrap; }`;

const LABEL_CSS =
  '.label { height: 100%; display: grid; place-items: center; font-size: 1.25rem; font-weight: 600; }';

/** Reports what the sanitiser will take out of a card's text. */
function checked(markup: string | undefined, omit: Report): string | undefined {
  if (markup === undefined) return undefined;
  if (/<script\b|\son(click|change|load)=/i.test(markup)) omit('Scripts in its HTML do not run.');
  if (/<(tb|mat)-|\*ng(If|For)\b|\(click\)=/.test(markup))
    omit('The Angular components and bindings in its HTML do not work.');
  if (/<iframe\b|\ssrc=\\?["']?(https?:)?\/\//i.test(markup))
    omit('Frames, and images from other hosts, are not loaded.');
  return markup;
}

export function markdown(context: Context): Draft {
  const { settings, omit } = context;
  const body = bodyIf(settings.useMarkdownTextFunction, settings.markdownTextFunction, omit);
  return {
    type: 'card',
    ...dataSources(context),
    text: body ? undefined : checked(words(settings.markdownTextPattern), omit),
    function: withContext(checked(words(body), omit)),
    css: text(settings.markdownCss),
  };
}

export function html(context: Context): Draft {
  const { typeName, settings, omit } = context;
  return {
    type: 'card',
    markup: 'html',
    ...(typeName.includes('value') && dataSources(context)),
    text: checked(words(settings.cardHtml), omit),
    css: text(settings.cardCss),
  };
}

export function htmlContainer({ settings, omit }: Context): Draft {
  if (text(settings.js) ?? text(at(settings, 'js').body)) omit('Scripts in its HTML do not run.');
  const markup = checked(words(settings.html), omit);
  return { type: 'card', markup: 'html', text: markup, css: text(settings.css) };
}

export function label({ settings }: Context): Draft {
  const shown = escapeHtml(words(settings.label) ?? '');
  return {
    type: 'card',
    markup: 'html',
    text: `<div class="label">${shown}</div>`,
    css: LABEL_CSS,
  };
}

export function labelledPicture(context: Context): Draft {
  const { settings, omit } = context;
  const image = imageOf(settings.backgroundImageUrl, omit);
  const picture = image
    ? `<div class="picture"><img src="${escapeHtml(image)}" alt="">`
    : '<div class="picture blank">';
  const labels = objects(settings.labels).map((each) => spanOf(each, image !== undefined));
  return {
    type: 'card',
    markup: 'html',
    ...dataSources(context),
    text: `<div class="frame">${picture}<div class="labels">${labels.join('')}</div></div></div>`,
    css: PICTURE_CSS,
  };
}

/** Its place and its size are percentages of the image. */
function spanOf({ pattern, x, y, backgroundColor, font }: Members, isOnImage: boolean): string {
  const { size, color } = at(font);
  const percent = (json: unknown, usual: number): number => clamp(number(json) ?? usual, 0, 100);
  const style = Object.entries({
    position: 'absolute',
    left: `${percent(x, 0)}%`,
    top: `${percent(y, 0)}%`,
    'font-size': `${percent(size, 6)}cqh`,
    // An image is the same in both themes, so the text on it must be too.
    color: isOnImage ? (text(color) ?? '#000') : hue(color),
    background: isOnImage ? text(backgroundColor) : hue(backgroundColor),
  }).flatMap(([name, value]) => (value ? [`${name}:${value}`] : []));
  return `<span style="${escapeHtml(style.join(';'))}">${words(pattern) ?? ''}</span>`;
}

export function stateView({ settings }: Context): Draft {
  return { type: 'state-view', shows: text(settings.stateId) };
}
