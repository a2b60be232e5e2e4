pub const CUES: &str = "";
pub const UNITS: [[f32; 27]; 0] = [];
pub const BIAS: [f32; 2] = [0.0, 0.0];
pub const SURE: [f32; 2] = [0.9, 0.9];
