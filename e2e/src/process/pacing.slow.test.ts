import { pacingSuite } from './pacing-suite.js';

pacingSuite('embedded');
