// Leaflet, as React components.
import * as leaflet from 'leaflet';
import 'leaflet/dist/leaflet.css';
import {
  createContext,
  type ReactNode,
  use,
  useEffect,
  useEffectEvent,
  useRef,
  useState,
} from 'react';
import { createPortal } from 'react-dom';
import type { MapTiles } from '../../maps/tiles.js';
import type { Position } from './geometry.js';
import './map.css';

export type Ground =
  | { readonly tiles: MapTiles | null }
  | { readonly imageUrl: string | undefined; readonly width: number; readonly height: number };

interface Surface {
  readonly map: leaflet.Map;
  readonly placeOf: (position: Position) => leaflet.LatLng;
  readonly positionAt: (place: leaflet.LatLng) => Position;
  /** Of a radius, which on an image is a share of its width. */
  readonly scale: number;
}

const FIT_ZOOM = 15;
const SurfaceContext = createContext<Surface | null>(null);
const useSurface = (): Surface => use(SurfaceContext) as Surface;

function surfaceOf(element: HTMLElement, ground: Ground): Surface {
  const options = { preferCanvas: true, attributionControl: false, zoomAnimation: false };
  if ('tiles' in ground) {
    const { tiles } = ground;
    const map = leaflet
      .map(element, { ...options, maxZoom: tiles?.maxZoom ?? 19 })
      .setView([20, 0], 1);
    // Tile servers ask to know the site, and learn no more than its origin.
    if (tiles)
      leaflet
        .tileLayer(tiles.url, { maxZoom: tiles.maxZoom, referrerPolicy: 'strict-origin' })
        .addTo(map);
    return { map, placeOf: leaflet.latLng, positionAt: ({ lat, lng }) => [lat, lng], scale: 1 };
  }
  const { imageUrl, width, height } = ground;
  const bounds = leaflet.latLngBounds([-height, 0], [0, width]);
  const map = leaflet.map(element, {
    ...options,
    crs: leaflet.CRS.Simple,
    minZoom: -8,
    maxZoom: 4,
    zoomSnap: 0,
  });
  if (imageUrl) leaflet.imageOverlay(imageUrl, bounds, { pane: 'tilePane' }).addTo(map);
  return {
    map: map.fitBounds(bounds),
    placeOf: ([y, x]) => leaflet.latLng(-y * height, x * width),
    positionAt: ({ lat, lng }) => [-lat / height, lng / width],
    scale: width,
  };
}

interface CanvasProps {
  ground: Ground;
  /** The view holds these, until the user moves it. */
  fit: readonly Position[];
  center?: Position | undefined;
  zoom?: number | undefined;
  onClick: (position: Position) => void;
  children: ReactNode;
}

export function MapCanvas({
  ground,
  fit,
  center,
  zoom,
  onClick,
  children,
}: CanvasProps): ReactNode {
  const element = useRef<HTMLDivElement>(null);
  const [surface, setSurface] = useState<Surface>();
  const view = useRef<'unset' | 'fitted' | 'moved'>('unset');
  const click = useEffectEvent(onClick);
  const frame = useEffectEvent(({ map, placeOf }: Surface, isResized = false) => {
    if (view.current === 'moved' || fit.length === 0) return;
    const bounds = leaflet.latLngBounds(fit.map((each) => placeOf(each)));
    if (view.current === 'fitted' && !isResized && map.getBounds().contains(bounds)) return;
    const onImage = !('tiles' in ground);
    map.fitBounds(
      bounds,
      onImage
        ? { animate: false }
        : { animate: false, padding: [48, 48], maxZoom: zoom ?? FIT_ZOOM },
    );
    view.current = 'fitted';
  });
  const start = useEffectEvent(({ map }: Surface) => {
    view.current = center ? 'moved' : 'unset';
    if (center) map.setView(center, zoom ?? FIT_ZOOM, { animate: false });
  });
  const groundKey = JSON.stringify(ground);

  useEffect(() => {
    if (!element.current) return;
    const made = surfaceOf(element.current, JSON.parse(groundKey) as Ground);
    const { map } = made;
    start(made);
    map.on('click', ({ latlng }) => click(made.positionAt(latlng)));
    const observer = new ResizeObserver(() => {
      map.invalidateSize();
      frame(made, true);
    });
    observer.observe(element.current);
    setSurface(made);
    return () => {
      observer.disconnect();
      map.remove();
    };
  }, [groundKey]);
  useEffect(() => surface && frame(surface));

  const takeOver = (): void => void (view.current = 'moved');
  return (
    <>
      <div
        ref={element}
        className="map-canvas"
        onPointerDownCapture={takeOver}
        onWheelCapture={takeOver}
        onKeyDownCapture={takeOver}
      />
      {surface && <SurfaceContext value={surface}>{children}</SurfaceContext>}
    </>
  );
}

/** Keeps a layer on the map for as long as the component is. */
function useLayer<Layer extends leaflet.Layer>(make: (surface: Surface) => Layer): Layer {
  const surface = useSurface();
  const [layer] = useState(() => make(surface));
  useEffect(() => {
    layer.addTo(surface.map);
    return () => void layer.remove();
  }, [layer, surface]);
  return layer;
}

interface PinProps {
  name: string;
  position: Position;
  onClick: () => void;
  onMove?: ((position: Position) => Promise<unknown>) | undefined;
  children: ReactNode;
}

export function Pin({
  name,
  position: [first, second],
  onClick,
  onMove,
  children,
}: PinProps): ReactNode {
  const { placeOf, positionAt } = useSurface();
  const [html] = useState(() => document.createElement('div'));
  const marker = useLayer(() =>
    leaflet.marker(placeOf([first, second]), {
      icon: leaflet.divIcon({
        html,
        className: 'map-pin',
        iconSize: [26, 34],
        iconAnchor: [13, 34],
      }),
      title: name,
      draggable: onMove !== undefined,
      riseOnHover: true,
    }),
  );
  const click = useEffectEvent(onClick);
  const move = useEffectEvent(() =>
    onMove?.(positionAt(marker.getLatLng())).catch(() =>
      marker.setLatLng(placeOf([first, second])),
    ),
  );
  useEffect(() => {
    marker.on('click', () => click()).on('dragend', () => void move());
    marker.on('keypress', ({ originalEvent }) => originalEvent.key === 'Enter' && click());
    return () => void marker.off('click dragend keypress');
  }, [marker]);
  useEffect(
    () => void marker.setLatLng(placeOf([first, second])),
    [marker, placeOf, first, second],
  );
  return createPortal(children, html);
}

export type Shape = { id: string; color: string } & (
  | { dot: Position }
  | { line: Position[] }
  | { rings: Position[][] }
  | { center: Position; radius: number }
);

function layerOf(shape: Shape, { placeOf, scale }: Surface): leaflet.Path {
  const style = { color: shape.color, weight: 2, bubblingMouseEvents: false };
  const placesOf = (positions: Position[]): leaflet.LatLng[] =>
    positions.map((each) => placeOf(each));
  if ('dot' in shape)
    return leaflet.circleMarker(placeOf(shape.dot), {
      ...style,
      radius: 5,
      // A white rim would paint a dense fleet white.
      stroke: false,
      fillColor: shape.color,
      fillOpacity: 0.7,
    });
  if ('line' in shape)
    return leaflet.polyline(placesOf(shape.line), { ...style, weight: 3, opacity: 0.8 });
  if ('rings' in shape) return leaflet.polygon(shape.rings.map(placesOf), style);
  return leaflet.circle(placeOf(shape.center), { ...style, radius: shape.radius * scale });
}

/** Drawn on one canvas, which takes a fleet. Only those that have changed are drawn anew. */
export function Shapes({
  shapes,
  onClick,
}: {
  shapes: readonly Shape[];
  onClick: (id: string, at: Position) => void;
}): ReactNode {
  const surface = useSurface();
  const group = useLayer(() => leaflet.layerGroup());
  const drawn = useRef(new Map<string, leaflet.Path>());
  const click = useEffectEvent(onClick);
  useEffect(() => {
    const wanted = new Map(shapes.map((shape) => [JSON.stringify(shape), shape]));
    for (const [key, layer] of drawn.current) {
      if (wanted.delete(key)) continue;
      group.removeLayer(layer);
      drawn.current.delete(key);
    }
    for (const [key, shape] of wanted) {
      const layer = layerOf(shape, surface).on('click', ({ latlng }) =>
        click(shape.id, surface.positionAt(latlng)),
      );
      drawn.current.set(key, layer.addTo(group));
    }
  }, [shapes, group, surface]);
  return null;
}

export function Popup({
  position: [first, second],
  isAbovePin,
  onClose,
  children,
}: {
  position: Position;
  isAbovePin: boolean;
  onClose: () => void;
  children: ReactNode;
}): ReactNode {
  const { placeOf } = useSurface();
  const [content] = useState(() => document.createElement('div'));
  const popup = useLayer(() =>
    leaflet
      .popup({ offset: [0, isAbovePin ? -26 : 0], minWidth: 170, closeOnClick: false })
      .setLatLng(placeOf([first, second]))
      .setContent(content),
  );
  const close = useEffectEvent(onClose);
  useEffect(() => {
    // Its content comes after it has opened.
    const observer = new ResizeObserver(
      () => popup.isOpen() && requestAnimationFrame(() => popup.update()),
    );
    observer.observe(content);
    popup.on('remove', () => close());
    return () => {
      observer.disconnect();
      popup.off('remove');
    };
  }, [popup, content]);
  useEffect(() => void popup.setLatLng(placeOf([first, second])), [popup, placeOf, first, second]);
  return createPortal(children, content);
}
