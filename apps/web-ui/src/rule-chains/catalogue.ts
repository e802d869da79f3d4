import {
  ArrowLeftRight,
  CloudUpload,
  Funnel,
  ListPlus,
  type LucideIcon,
  Route,
  Zap,
} from 'lucide-react';
import { createContext, use } from 'react';
import type { Answer } from '../api/operations.js';

export type NodeType = Answer<'get', '/api/component/{clazz}'>;

export const CATEGORIES: Record<NodeType['type'], { icon: LucideIcon; color: string }> = {
  FILTER: { icon: Funnel, color: '#d98a0b' },
  ENRICHMENT: { icon: ListPlus, color: '#14a08b' },
  TRANSFORMATION: { icon: ArrowLeftRight, color: '#4c7ff0' },
  ACTION: { icon: Zap, color: '#d6569b' },
  EXTERNAL: { icon: CloudUpload, color: '#8f6be8' },
  FLOW: { icon: Route, color: '#7c8a94' },
};

export const CatalogueContext = createContext<readonly NodeType[]>([]);

/** Finds a node's type, unless this server does not have it. */
export function useTypeOf(): (node: { type: string } | undefined) => NodeType | undefined {
  const types = use(CatalogueContext);
  return (node) => types.find(({ clazz }) => clazz === node?.type);
}

export const definitionOf = (
  type: NodeType | undefined,
): NodeType['configurationDescriptor']['nodeDefinition'] | undefined =>
  type?.configurationDescriptor.nodeDefinition;
