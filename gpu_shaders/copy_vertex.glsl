void main()
{
  gl_Position = vec4(corner, 0.0, 1.0);
  uv = corner * 0.5 + 0.5;
}
