/**
 * JavaScript that runs inside QuickJS, and gives the function that runs a job. It brings stand-ins
 * for the helpers that functions written for ThingsBoard use most.
 */
export const GUEST = String.raw`(function () {
  var MONTHS = 'January February March April May June July August September October November December'.split(' ');
  var DAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

  function formatDate(time, pattern, isMoment) {
    var date = new Date(/^-?\d+$/.test(time) ? Number(time) : time);
    return pattern.replace(/'([^']*)'|\[([^\]]*)\]|([yYMdDEHhmsSaA])\3*/g, function (token, quoted, bracketed, letter) {
      if (!letter) return quoted || bracketed || '';
      var size = token.length;
      function padded(number) { return String(number).padStart(size, '0'); }
      function named(name) { return size === 4 ? name : name.slice(0, 3); }
      if (letter === 'E' || (letter === 'd' && isMoment)) return named(DAYS[date.getDay()]);
      switch (letter) {
        case 'y': case 'Y': return String(date.getFullYear()).slice(size === 2 ? -2 : 0);
        case 'M': return size > 2 ? named(MONTHS[date.getMonth()]) : padded(date.getMonth() + 1);
        case 'd': case 'D': return padded(date.getDate());
        case 'H': return padded(date.getHours());
        case 'h': return padded(date.getHours() % 12 || 12);
        case 'm': return padded(date.getMinutes());
        case 's': return padded(date.getSeconds());
        case 'S': return padded(date.getMilliseconds());
        default: return date.getHours() < 12 ? 'AM' : 'PM';
      }
    });
  }

  globalThis.moment = function (time) {
    if (time === undefined) time = Date.now();
    return {
      format: function (pattern) { return formatDate(time, pattern || 'YYYY-MM-DD[T]HH:mm:ss', true); },
      valueOf: function () { return new Date(time).getTime(); },
    };
  };
  globalThis.ctx = {
    date: { transform: function (time, pattern) { return formatDate(time, pattern || 'MMM d, y', false); } },
  };

  function tinycolor(text) {
    function spelled() { return String(text); }
    return {
      toString: spelled, toHexString: spelled, toRgbString: spelled, toJSON: spelled,
      setAlpha: function (alpha) { return tinycolor.mix('transparent', text, 100 * alpha); },
    };
  }
  tinycolor.mix = function (from, to, percent) {
    var share = Math.min(Math.max(percent === undefined ? 50 : Number(percent) || 0, 0), 100);
    return tinycolor('color-mix(in srgb, ' + from + ', ' + to + ' ' + share + '%)');
  };
  globalThis.tinycolor = tinycolor;
  globalThis.console = { log: function () {}, info: function () {}, warn: function () {}, error: function () {} };

  var parse = JSON.parse, stringify = JSON.stringify, compile = Function, compiled = new Map();
  return function (body, json) {
    var input = parse(json), names = input[0].join();
    if (!compiled.has(names)) compiled.set(names, compile(names, body));
    return stringify(input[2].map(function (own) {
      try {
        return { value: compiled.get(names).apply(undefined, input[1].concat(own)) };
      } catch (error) {
        return { error: String(error) };
      }
    }));
  };
})()`;
