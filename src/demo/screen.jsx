<Frame name="Shed" flex="col" w={375} p={24} gap={16} bg="#f8fafc" rounded={24}>
  <Frame name="Header" flex="col" w="fill" gap={4}>
    <Text name="Title" size={28} weight="bold" color="#0f172a">The Shed</Text>
    <Text name="Tagline" w="fill" size={15} color="#475569">Borrow it from the people next door.</Text>
  </Frame>
  {[
    { name: "Cordless drill", note: "Two batteries", tint: "#f59e0b", icon: "M2 4H18V11H11L9 20H4L6 11H2ZM18 6H23V9H18Z", free: true },
    { name: "Step ladder", note: "Back on Friday", tint: "#0ea5e9", icon: "M4 1H7V5H17V1H20V23H17V19H7V23H4ZM7 8V11H17V8ZM7 13V16H17V13Z", free: false },
    { name: "Tent", note: "Sleeps three", tint: "#10b981", icon: "M12 2L23 21H15L12 13L9 21H1Z", free: true },
  ].map(item => (
    <Frame name={item.name} flex="row" w="fill" p={12} gap={12} items="center" bg="#fff" rounded={16} shadow="0 2 8 #0f172a1a">
      <Frame name="Icon" flex="row" w={48} h={48} justify="center" items="center" bg={item.tint} rounded={12}>
        <Vector d={item.icon} bg="#fff" />
      </Frame>
      <Frame name="Words" flex="col" w="fill" gap={2}>
        <Text size={16} weight="medium" color="#0f172a">{item.name}</Text>
        <Text size={13} color="#64748b">{item.note}</Text>
      </Frame>
      <Frame name="Status" flex="row" px={10} py={4} bg={item.free ? "#dcfce7" : "#fee2e2"} rounded={12}>
        <Text size={12} weight="medium" color={item.free ? "#166534" : "#991b1b"}>{item.free ? "Free" : "Lent"}</Text>
      </Frame>
    </Frame>
  ))}
</Frame>
