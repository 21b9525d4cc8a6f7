openapi: 3.0.3
info: {title: Pets, version: "1"}
paths:
  /pets:
    get:
      operationId: listPets
      summary: List pets
      description: |
        Gives the pets, e.g. Rex, newest
        first. Sold ones are left out.
      parameters:
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 100, default: 20}}
        - {name: born<, in: query, schema: {type: string, format: date}}
        - {name: X-Version, in: header, schema: {type: string}}
        - {name: shop, in: cookie, schema: {type: string}}
    post:
      operationId: pets/add
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Pet"}
  /pets/{name}:
    parameters:
      - {name: name, in: path, required: true, schema: {type: string}}
    get: {operationId: getPet}
    put:
      summary: Replace a pet's photo
      requestBody:
        content:
          image/png: {}
    patch:
      operationId: changePet
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Pet"}
    delete: {}
components:
  schemas:
    Pet:
      type: object
      required: [name]
      properties:
        name: {type: string}
        owner: {type: string, nullable: true}
