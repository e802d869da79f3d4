// Preloaded into the shared deployment, whose tests make hundreds of users. The tests that start
// their own processes hash at the product's cost.
const bcrypt = require('bcrypt');

const LOWEST_COST = 4;
const { hash } = bcrypt;
bcrypt.hash = (password) => hash(password, LOWEST_COST);
