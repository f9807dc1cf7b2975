pub struct Request<'a> {
    pub visitor: &'a str,
    pub status: u16,
}

impl<'a> Request<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let mut fields = line.split_whitespace();
        let visitor = fields.next()?;
        let status = fields.next()?.parse().ok()?;
        Some(Self { visitor, status })
    }
}
