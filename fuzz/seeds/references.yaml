openapi: 3.1.0
servers: [{url: "https://{region}.example.com/v1", variables: {region: {default: eu}}}]
x-page: &page {name: page, in: query, schema: {type: integer, minimum: 1, nullable: true}}
paths:
  /trees/{id}:
    parameters: [*page, {<<: *page, name: id, in: path, required: true, style: matrix}]
    post:
      security: [{key: []}]
      requestBody: {$ref: "#/components/requestBodies/Tree"}
      responses: {200: {description: ok, content: {application/json: {schema: {$ref: "#leaf"}}}}}
  /same: {$ref: "#/paths/~1trees~1%7Bid%7D"}
components:
  securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}
  requestBodies:
    Tree:
      content:
        multipart/form-data: {schema: {$ref: "#/components/schemas/Tree"}, encoding: {kids: {explode: false}}}
  schemas:
    Tree:
      allOf: [{$ref: "#leaf"}, {properties: {kids: {type: array, items: {$ref: "#/components/schemas/Tree"}}}}]
      discriminator: {propertyName: kind, mapping: {leaf: "#/components/schemas/Leaf"}}
    Leaf:
      $anchor: leaf
      description: >
        Folded
      oneOf: [{enum: [!!str 1, 0x1f, 1e3, ~]}, {additionalProperties: {type: [string, "null"], format: binary}}]
