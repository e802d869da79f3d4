export class AccessDeniedError extends Error {
  constructor() {
    super("You don't have permission to perform this operation!");
  }
}

export class NotFoundError extends Error {
  constructor(message = "Requested item wasn't found!") {
    super(message);
  }
}

export class StaleVersionError extends Error {
  constructor(label: string) {
    super(`${label} was already changed by someone else`);
  }
}
