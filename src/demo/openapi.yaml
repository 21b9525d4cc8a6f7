openapi: 3.1.0
info:
  title: Shed
  description: A shed that lends things out.
  version: "1"
servers:
  - url: /v1
paths:
  /items:
    get:
      operationId: listItems
      summary: List what is in the shed
      parameters:
        - {name: tag, in: query, description: Only items with this tag., schema: {type: string}}
        - {name: available, in: query, description: "Only items that are, or are not, on the shelf.", schema: {type: boolean}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 100, default: 20}}
      responses:
        "200":
          description: The items, oldest first.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Item"}}
    post:
      operationId: addItem
      summary: Put a new item in the shed
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: {type: string}
                tags: {type: array, items: {type: string}}
      responses:
        "201": {$ref: "#/components/responses/Item"}
        "409": {description: The shed is full.}
  /items/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: getItem
      summary: Look at one item
      responses:
        "200": {$ref: "#/components/responses/Item"}
        "404": {$ref: "#/components/responses/Missing"}
    delete:
      operationId: removeItem
      summary: Remove an item for good
      responses:
        "204": {description: It is gone.}
        "404": {$ref: "#/components/responses/Missing"}
  /items/{id}/loan:
    parameters:
      - $ref: "#/components/parameters/Id"
    put:
      operationId: lendItem
      summary: Lend an item to someone
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [borrower]
              properties:
                borrower: {type: string, description: Who takes it.}
      responses:
        "200": {$ref: "#/components/responses/Item"}
        "404": {$ref: "#/components/responses/Missing"}
        "409": {description: Someone else has it.}
    delete:
      operationId: returnItem
      summary: Put a borrowed item back on the shelf
      responses:
        "204": {description: It is back.}
        "404": {$ref: "#/components/responses/Missing"}
components:
  parameters:
    Id: {name: id, in: path, required: true, description: The item's id., schema: {type: integer, minimum: 1}}
  responses:
    Item:
      description: The item.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Item"}
    Missing:
      description: There is no such item.
  schemas:
    Item:
      type: object
      required: [id, name, tags, borrower]
      properties:
        id: {type: integer}
        name: {type: string}
        tags: {type: array, items: {type: string}}
        borrower: {type: [string, "null"], description: "Who has it, if it is out."}
