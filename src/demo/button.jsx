<Component name="Button" flex="row" w={327} py={14} justify="center" bg="#4f46e5" rounded={14}>
  <Text name="Label" size={16} weight="medium" color="#fff">Lend something</Text>
</Component>
