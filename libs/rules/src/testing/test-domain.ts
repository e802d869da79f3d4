import { openTestEntities } from '@thornbill/entities/testing';
import { FEATURES, NodeTypes } from '../index.js';

/** The services of all features and the in-memory queue, installed on a new embedded database. */
export const openTestDomain = (extraProviders = [], nodeTypes = { all: () => [] }) =>
  openTestEntities([{ provide: NodeTypes, useValue: nodeTypes }, ...extraProviders], FEATURES);
